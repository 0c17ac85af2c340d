import { noteOf } from '../../change-note.js';
import { doesOnly, type Rule } from '../rule.js';
import { sentences } from '../wording.js';

export const destroy: Rule = ({ changes }) =>
  changes
    .filter((resource) => doesOnly(resource, 'delete'))
    .map((resource) => ({
      address: resource.address,
      message: sentences('It is destroyed, and whatever still uses it breaks.', noteOf(resource)),
      fix:
        resource.deposed === undefined
          ? 'If it should stay, restore it in the configuration, or let go of it with a `removed` block.'
          : 'Check that its successor works and that nothing uses the old object.',
    }));
