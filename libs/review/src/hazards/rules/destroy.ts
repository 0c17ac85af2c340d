import { noteOf } from '../../change-note.js';
import type { ResourceChangeJson } from '../../plan-json.js';
import { doesOnly } from '../actions.js';
import type { Rule } from '../rule.js';
import { MOVE_IT, sentences } from '../wording.js';

export const destroy: Rule = ({ changes, renames }) =>
  changes
    .filter((resource) => doesOnly(resource, 'delete'))
    .map((resource) => ({
      address: resource.address,
      message: sentences('It is destroyed, and whatever still uses it breaks.', noteOf(resource)),
      fix: renames.newOf.has(resource) ? MOVE_IT : fixOf(resource),
    }));

function fixOf({ deposed }: ResourceChangeJson): string {
  return deposed === undefined
    ? 'If it should stay, restore it in the configuration, or let go of it with a `removed` block.'
    : 'Check that its successor works and that nothing uses the old object.';
}
