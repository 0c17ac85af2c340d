import { DIRS } from './content.js';
import { FORGE_ACTIONS } from './forge-actions.js';
import { holderNamedIn } from './status-checks.js';
import { PLAN_TTL_MS, ServerDeadError } from './test-server.js';
import type { World } from './world.js';

/** An action's name and arguments. With `dieAfter`, the server is killed in the middle of it. */
export type Step = { do: keyof typeof ACTIONS; dieAfter?: number } & Record<string, any>;

const MOST_ROUNDS = 8;

const MACHINE_ACTIONS = {
  claim: ({ worker }: World, { phase }) => worker.claim(phase),
  finishPlans: ({ worker }: World, { fail }) => worker.finishPlans(fail),
  finishApplies: ({ worker }: World, { ending = 'applied' }) => worker.finishApplies(ending),
  reportLate: ({ worker }: World) => worker.reportLate(),

  async loseWorker(world: World, { phase, wrote }) {
    // The ledger counts the run as lost from here on, so the server has to get that far too.
    await world.server.spared(async () => {
      world.worker.goSilent(phase, wrote);
      await world.passTime();
      await world.server.keepHouse();
    });
  },

  /** Unless it is `noticed`, only the gate's own look at the clock can tell. */
  async age(world: World, { ttls, noticed }) {
    await world.passTime(ttls * PLAN_TTL_MS);
    if (noticed) await world.server.keepHouse();
  },

  async restart(world: World, { abrupt }) {
    if (abrupt) {
      world.server.dead = true;
      return;
    }
    await world.worker.finishApplies('applied');
    await world.worker.releasePlans();
    await world.restart();
  },

  async cutWebhooks(world: World, { how }) {
    world.cutOff = true;
    world.rig.webhooks[how]();
  },

  async mendWebhooks(world: World, { reversed }) {
    if (!world.cutOff) return;
    const { webhooks } = world.rig;
    webhooks.pass();
    world.cutOff = false;
    await webhooks.replay(...(reversed ? webhooks.held().toReversed() : webhooks.held()));
    await world.passTime();
    await world.server.poll();
  },

  poll: ({ server }: World) => server.poll(),

  /** Someone acts while a plan's comment is on its way to the forge. */
  async publishSlowly(world: World, { meanwhile }) {
    const stall = world.rig.api.stall({ method: 'POST', body: /## (Plan|Preview) for/ });
    try {
      await world.worker.finishPlans();
      await Promise.race([stall.reached, world.server.settled()]);
      await world.readComments();
      await FORGE_ACTIONS[meanwhile.do](world, meanwhile);
    } finally {
      world.rig.api.clear();
    }
  },
};

/** These look at where things stand, and take as many steps as that needs. */
const ROUTINES = {
  async work(world: World, { phase }) {
    for (let round = 0; round < MOST_ROUNDS && world.worker.hasWork(phase); round++) {
      await perform(world, { do: 'claim', phase });
      await perform(world, { do: phase === 'plan' ? 'finishPlans' : 'finishApplies' });
    }
  },

  /** Undoes whatever would keep the slot's pull from being applied, locks apart. */
  async mend(world: World, { slot }) {
    const pull = world.slots[slot];
    if (world.cutOff) await perform(world, { do: 'mendWebhooks' });
    await ROUTINES.work(world, { phase: 'apply' });
    if (pull?.state === 'closed') await perform(world, { do: 'reopen', slot });
    if (pull?.base === 'release') await perform(world, { do: 'retarget', slot, base: 'main' });
  },

  /** Frees the locks that the slot's pull is told to wait for, and resolves what blocks it. */
  async makeWay(world: World, { slot, how }) {
    for (let round = 0; round < 2 * world.ledger.pulls.length; round++) {
      const statuses = await world.slots[slot]?.rig.statuses();
      const status = statuses?.['atlantis/plan'];
      // A pull is told whom it waits for only once its preview is published.
      if (status?.description.includes('in progress') && world.worker.hasWork('plan')) {
        await ROUTINES.work(world, { phase: 'plan' });
      }
      const number = holderNamedIn((await world.slots[slot]?.rig.statuses())?.['atlantis/plan']);
      if (number && world.ledger.pull(number).state === 'merged') {
        await perform(world, { do: 'giveUp', number });
        continue;
      }
      const holder = world.slots.findIndex((pull) => pull?.rig.number === number);
      if (!number || holder === -1) break;
      const unlock = { do: 'comment', command: 'unlock' } as const;
      await perform(world, {
        ...(how === 'unlock' || round > 0 ? unlock : { do: how }),
        slot: holder,
      });
    }
    if (DIRS.some((dir) => world.ledger.appliesOf(dir, 'unresolved').length > 0)) {
      await perform(world, { do: 'comment', slot, command: 'resolve' });
    }
  },
};

const ACTIONS = { ...FORGE_ACTIONS, ...MACHINE_ACTIONS, ...ROUTINES };

export async function perform(world: World, step: Step): Promise<void> {
  const act = () => ACTIONS[step.do](world, step as any);
  if (step.do in ROUTINES) return act();
  world.trace.push(JSON.stringify(step));
  world.tally.steps++;
  world.server.dieAfter(step.dieAfter ?? Infinity);
  try {
    await act();
  } catch (error) {
    if (!(error instanceof ServerDeadError)) throw error;
  }
  await world.settle();
}
