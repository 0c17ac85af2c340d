import type { Rule } from '../rule.js';
import { code } from '../wording.js';

export const rename: Rule = ({ changes, renames }) =>
  changes.flatMap((old) => {
    const now = renames.newOf.get(old);
    if (!now) return [];
    return {
      address: old.address,
      message: `It looks like the same object as ${code(now.address)}. The plan destroys it and creates it anew, only because its address changes.`,
      fix: 'Add this block to the root module, and the object is kept.',
      snippet: `moved {\n  from = ${old.address}\n  to   = ${now.address}\n}`,
    };
  });
