import { does } from '../actions.js';
import type { Rule } from '../rule.js';

export const unmanaged: Rule = ({ changes }) =>
  changes
    .filter((resource) => does(resource, 'forget'))
    .map((resource) => ({
      address: resource.address,
      message: `${does(resource, 'create') ? 'The old object' : 'It'} leaves the state but keeps running: it still costs money and gives access, and no plan here shows it again.`,
      fix: 'Import it where it is managed from now on, or destroy it instead.',
    }));
