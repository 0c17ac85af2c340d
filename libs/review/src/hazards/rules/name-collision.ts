import { does } from '../actions.js';
import { forcingPathsOf } from '../forcing.js';
import type { Rule } from '../rule.js';
import { inTransitions } from '../transitions.js';
import { keepsName } from '../unique-name.js';
import { code } from '../wording.js';

export const nameCollision: Rule = (facts) =>
  inTransitions(facts, ({ resource, knowledge, before, after }) => {
    const isForgotten = does(resource, 'forget');
    if (!isForgotten && resource.change.actions.join() !== 'create,delete') return [];
    const [attribute] = knowledge.name;
    if (attribute === undefined || !keepsName(knowledge, before, after)) return [];
    if (forcingPathsOf(resource).some((path) => knowledge.scope.includes(path))) return [];
    const same = `the same ${code(attribute)}`;
    return [
      {
        address: resource.address,
        attribute,
        message: isForgotten
          ? `The new object has ${same} as the old one, which is left running. Creating it fails, or takes over the old one.`
          : `The new object is created first, with ${same} as the old one. Either that fails, or it takes over the old one and is then destroyed with it.`,
        fix: isForgotten
          ? `Change ${code(attribute)} too.`
          : `Make ${code(attribute)} change with each replacement, or take away \`create_before_destroy\`, here and in what depends on it.`,
      },
    ];
  });
