import { ForgeRefusedError, type Forge, type Pull } from '#forge/forge';
import type { PullActions } from '#forge/pull-actions';
import { isDriftFix, pullName } from '../common/pull-address.js';

/** Our own records of one repository's drift fixes. */
export interface FixRecords {
  read(number: number): Promise<Pull>;
  /** Returns an id that is higher than all before. */
  noteReport(number: number): Promise<number>;
}

/**
 * The forge, except that no request about a drift fix reaches it: those are answered here, as for
 * a pull request on which nobody writes. So all that works on pulls works on fixes. Statuses name a
 * commit and no pull, so the status reporter has to leave fixes out itself.
 */
export function answeringForFixes(forge: Forge, fixes: FixRecords): Forge {
  const actions = intercept(forge.actions, {
    react: (repo, id, emoji, number) =>
      isDriftFix({ number }) ? Promise.resolve() : forge.actions.react(repo, id, emoji, number),
    fold: (repo, id, number) =>
      isDriftFix({ number }) ? Promise.resolve() : forge.actions.fold(repo, id, number),
  } satisfies Partial<PullActions>);
  const none = () => Promise.resolve([]);
  return intercept(forge, {
    actions,
    getPull: (pull) => (isDriftFix(pull) ? fixes.read(pull.number) : forge.getPull(pull)),
    getHistory: (pull) =>
      isDriftFix(pull)
        ? Promise.resolve({ interruptionId: '', pushes: [] })
        : forge.getHistory(pull),
    listComments: (pull) => (isDriftFix(pull) ? none() : forge.listComments(pull)),
    listReviews: (pull) => (isDriftFix(pull) ? none() : forge.listReviews(pull)),
    findMergeObstacles: (pull, ...rest) =>
      isDriftFix(pull) ? none() : forge.findMergeObstacles(pull, ...rest),
    createComment: (pull, body) =>
      isDriftFix(pull) ? fixes.noteReport(pull.number) : forge.createComment(pull, body),
  });
}

/** Any method that has no answer here, such as `merge`, is refused for a fix. */
function intercept<T extends object>(target: T, answers: Partial<T>): T {
  return new Proxy(target, {
    get(_, key) {
      if (Object.hasOwn(answers, key)) return Reflect.get(answers, key);
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== 'function') return member;
      return (...args: unknown[]): unknown => {
        const fix = args.find(namesFix);
        if (!fix) return Reflect.apply(member, target, args);
        const message = `${pullName(fix.number)} has no pull request on the forge.`;
        return Promise.reject(new ForgeRefusedError(message, 404));
      };
    },
  });
}

function namesFix(value: unknown): value is { number: number } {
  if (typeof value !== 'object' || value === null || !('number' in value)) return false;
  return typeof value.number === 'number' && isDriftFix({ number: value.number });
}
