import { UserError } from '#core/errors';
import { parseJson } from '#core/json';
import type { RecoveryInput } from '#core/recovery';
import { sensitiveValuesOfState } from '#review/sensitive-values';
import type { Run } from '../run/run.js';
import { previewPush } from './push-preview.js';
import { EMPTY_STATE, readStateFile } from './state-file.js';

export function describePush(run: Run, current: unknown, input: RecoveryInput): string {
  const json = parseJson(input.state ?? '');
  run.redactor.learn(sensitiveValuesOfState(json));
  const [from, to] = [current === null ? EMPTY_STATE : readStateFile(current), readStateFile(json)];
  if (!from)
    throw new UserError("The backend's state is not in a format that Planlock can compare.");
  if (!to) {
    throw new UserError(
      'The state to push is encrypted or damaged, so Planlock cannot tell what it would overwrite. It has to be pushed by hand.',
    );
  }
  return previewPush(from, to, input.baseSerial);
}
