import fc from 'fast-check';
import type { Phase } from '#core/workflow';

const FAULT_KINDS = [
  'kill a server',
  'pause a server',
  'kill a plan worker',
  'pause a plan worker',
  'kill an apply worker',
  'pause an apply worker',
  'flush Redis',
  'restore Redis',
  'restart PostgreSQL',
  'cut the store off',
] as const;

export type FaultKind = (typeof FAULT_KINDS)[number];

/** Faults that come together, aimed at one run. */
export interface Volley {
  faults: FaultKind[];
  /** Null: while its engine is held. Otherwise this long after, as it saves and reports. */
  lateMs: number | null;
}

/** One fault of each kind. The volleys of a phase come in turn, beside those of the other. */
export interface Round {
  volleys: Record<Phase, Volley[]>;
  /** The other server is paused. */
  killedServer: number;
}

export const PROJECTS = ['app', 'dns', 'net', 'managed'];

/** What people do with one pull. */
export interface Story {
  projects: string[];
  /** A try to apply what nobody has approved. */
  prelude: 'none' | 'apply unapproved' | 'approve, push and apply' | 'approve, plan and apply';
  appliesAtOnce: number;
  ending: 'merge' | 'close' | 'close while applying';
}

const WORKER_FAULTS: Record<Phase, FaultKind[]> = {
  plan: ['kill a plan worker', 'pause a plan worker'],
  apply: ['kill an apply worker', 'pause an apply worker'],
};
/** In this order and in one phase, as the flush takes the snapshot, and needs Redis to be up. */
const REDIS_FAULTS: FaultKind[] = ['flush Redis', 'restore Redis'];
const OTHER_FAULTS: FaultKind[] = [
  'kill a server',
  'pause a server',
  'restart PostgreSQL',
  'cut the store off',
];

const anyPhase = fc.constantFrom<Phase>('plan', 'apply');
const times = <T>(length: number, item: fc.Arbitrary<T>) =>
  fc.array(item, { minLength: length, maxLength: length });

/** Every third round is late. */
export function roundsOf(seed: number, count: number): Round[] {
  const dice = fc.record({
    killedServer: fc.nat(1),
    killTurn: fc.record({ plan: fc.nat(1), apply: fc.nat(1) }),
    redisPhase: anyPhase,
    places: times(OTHER_FAULTS.length, fc.record({ phase: anyPhase, turn: fc.nat(1) })),
    lateMs: times(2, fc.nat(400)),
  });
  return fc.sample(dice, { seed, numRuns: count, unbiased: true }).map((cast, index) => {
    const volleysOf = (phase: Phase) =>
      [0, 1].map((turn) => ({
        faults: [
          WORKER_FAULTS[phase][turn === cast.killTurn[phase] ? 0 : 1],
          ...(cast.redisPhase === phase ? [REDIS_FAULTS[turn]] : []),
          ...OTHER_FAULTS.filter(
            (_, at) => cast.places[at].phase === phase && cast.places[at].turn === turn,
          ),
        ],
        lateMs: index % 3 === 2 ? cast.lateMs[turn] : null,
      }));
    const volleys = { plan: volleysOf('plan'), apply: volleysOf('apply') };
    return { volleys, killedServer: cast.killedServer };
  });
}

const PRELUDES: Story['prelude'][] = [
  'apply unapproved',
  'none',
  'approve, push and apply',
  'none',
  'approve, plan and apply',
  'none',
];

/** The preludes take turns, so that a short run has them too. */
export function storyOf(seed: number, index: number): Story {
  const story = fc.record({
    projects: fc.subarray(PROJECTS, { minLength: 1, maxLength: 2 }),
    prelude: fc.constant(PRELUDES[index % PRELUDES.length]),
    appliesAtOnce: fc.constantFrom(1, 2),
    ending: fc.constantFrom('merge', 'merge', 'close', 'close while applying'),
  });
  return fc.sample(story, { seed, numRuns: index + 1, unbiased: true })[index];
}
