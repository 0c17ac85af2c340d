import { knowledgeOf } from '../clouds/knowledge.js';
import { forcingPathsOf } from '../forcing.js';
import { Place } from '../place.js';
import { does, type Rule } from '../rule.js';
import { sentences } from '../wording.js';

export const dataLoss: Rule = ({ changes }) =>
  changes.flatMap((resource) => {
    const { holds, keptBy } = knowledgeOf(resource);
    if (holds === undefined || !does(resource, 'delete')) return [];
    const before = Place.before(resource);
    if (keptBy.some(({ path, is }) => before.all(path).some(({ value }) => value === is)))
      return [];
    const isReplaced = does(resource, 'create');
    return {
      address: resource.address,
      attribute: forcingPathsOf(resource)[0] ?? null,
      message: sentences(
        isReplaced
          ? `Replacing it loses ${holds}: nothing is copied to the new one.`
          : `Destroying it loses ${holds}.`,
        before.at('skip_final_snapshot').text === 'true' && 'No final snapshot is taken.',
      ),
      fix: isReplaced
        ? 'Avoid the replacement, or create the new one beside it and move the data first.'
        : 'Keep it, or check first that the data is backed up or no longer needed.',
    };
  });
