import type { ResourceChangeJson } from '../../plan-json.js';
import { does } from '../actions.js';
import { forcingPathsOf } from '../forcing.js';
import type { Rule } from '../rule.js';
import { code, listOf } from '../wording.js';

const CAUSES = new Map(
  Object.entries({
    replace_because_tainted: {
      cause: 'it is tainted',
      fix: 'If the object is sound, run `untaint` on it and plan again.',
    },
    replace_by_request: {
      cause: '`-replace` asked for it',
      fix: 'If it should stay, plan again without `-replace`.',
    },
    replace_by_triggers: {
      cause: 'something in its `replace_triggered_by` changes',
      fix: 'If it should stay, undo that change or narrow `replace_triggered_by`.',
    },
  }),
);

export const replace: Rule = ({ changes }) =>
  changes
    .filter((one) => does(one, 'create') && (does(one, 'delete') || does(one, 'forget')))
    .map((resource) => {
      const paths = forcingPathsOf(resource);
      const { cause, fix } = causeOf(resource.action_reason, paths);
      return {
        address: resource.address,
        attribute: paths[0] ?? null,
        message: `It is replaced because ${cause}. ${orderOf(resource)}`,
        fix,
      };
    });

function causeOf(reason: string | undefined, paths: string[]) {
  const known = CAUSES.get(reason ?? '');
  if (known) return known;
  if (paths.length > 0) {
    return {
      cause: `${listOf(paths.map(code))} cannot be changed in place`,
      fix: 'If it should stay, undo that change or list the attribute in `ignore_changes`.',
    };
  }
  return {
    cause: reason ? `of ${code(reason)}` : 'the engine says so, without a reason',
    fix: "Look for the cause in the engine's output.",
  };
}

function orderOf(resource: ResourceChangeJson): string {
  if (does(resource, 'forget')) return 'A new object is created, and the old one is left running.';
  return resource.change.actions[0] === 'create'
    ? 'The new object is created first, then the old one is destroyed.'
    : 'The old object is destroyed first, so there is none until the new one is ready.';
}
