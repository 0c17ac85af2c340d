import { UserError } from '../errors.js';
import { INSTANCE_KEY } from '../instance-key.js';
import { UNPRINTABLE } from '../project-names.js';
import { inlineCode } from './inline-code.js';

const PART = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_-]*(?:${INSTANCE_KEY})?`;
const ADDRESS = new RegExp(String.raw`^${PART}(?:\.${PART})+$`, 'u');

/** Only the outline: the engine judges the rest. No address can be read as a flag. */
export function checkedAddress(address: string): string {
  if (ADDRESS.test(address) && !UNPRINTABLE.test(address)) return address;
  const remedy = /\[(?!\d+\])/.test(address)
    ? 'A key keeps its double quotes only inside single ones: `\'aws_s3_bucket.logs["eu"]\'`.'
    : 'Write it as a plan shows it, such as `module.app.aws_s3_bucket.logs`.';
  throw new UserError(`${inlineCode(address)} is not a resource address. ${remedy}`);
}

export function checkedImportId(id: string): string {
  if (id.trim() === '') throw new UserError('The ID is empty.');
  if (UNPRINTABLE.test(id)) throw new UserError('The ID must not contain control characters.');
  return id;
}
