import { does } from '../actions.js';
import { knowledgeOf } from '../clouds/knowledge.js';
import { forcingPathsOf } from '../forcing.js';
import { Place } from '../place.js';
import type { Rule } from '../rule.js';
import { MOVE_IT, sentences } from '../wording.js';

export const dataLoss: Rule = ({ changes, renames }) =>
  changes.flatMap((resource) => {
    const { holds, keptBy } = knowledgeOf(resource);
    if (holds === undefined || !does(resource, 'delete')) return [];
    // A destroy goes by the state, whatever the configuration says by now.
    const before = Place.before(resource);
    if (keptBy.some((test) => before.passes(test))) return [];
    const isReplaced = does(resource, 'create');
    const fix = isReplaced
      ? 'Avoid the replacement, or create the new one beside it and move the data first.'
      : 'Keep it, or check first that the data is backed up or no longer needed.';
    return {
      address: resource.address,
      attribute: forcingPathsOf(resource)[0] ?? null,
      message: sentences(
        isReplaced
          ? `Replacing it loses ${holds}: nothing is copied to the new one.`
          : `Destroying it loses ${holds}.`,
        resource.deposed !== undefined && 'This is the object left from an earlier replacement.',
        before.at('skip_final_snapshot').value === true && 'No final snapshot is taken.',
      ),
      fix: renames.newOf.has(resource) ? MOVE_IT : fix,
    };
  });
