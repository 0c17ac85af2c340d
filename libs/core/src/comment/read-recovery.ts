import { UserError } from '../errors.js';
import { LOCK_ID, type RecoveryRequest } from '../recovery.js';
import { inlineCode } from './inline-code.js';

export function readRecovery([word, ...operands]: readonly string[]): RecoveryRequest {
  const verb = word?.toLowerCase();
  if (verb === 'unlock') return { verb, lockId: checkedLockId(operands) };
  if (verb !== 'push' && verb !== 'show-lock')
    throw new UserError('`recover` needs one of `push`, `show-lock` and `unlock ID`.');
  const [surplus] = operands;
  if (surplus === undefined) return { verb };
  throw new UserError(
    `\`recover ${verb}\` does not expect ${inlineCode(surplus)}. Choose a project with \`-d\`, \`-w\` or \`-p\`.`,
  );
}

function checkedLockId([id, surplus]: string[]): string {
  const remedy = '`recover show-lock` tells it.';
  if (id === undefined || surplus !== undefined)
    throw new UserError(`\`recover unlock\` needs the lock's ID, and nothing more. ${remedy}`);
  if (!LOCK_ID.test(id)) throw new UserError(`${inlineCode(id)} is not a lock's ID. ${remedy}`);
  return id;
}
