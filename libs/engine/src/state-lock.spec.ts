import { expect, it } from 'vitest';
import { findLockHolder, readProbe } from './state-lock.js';

const lockError = (message, id) => `
Error: Error acquiring the state lock

Error message: ${message}
Lock Info:
  ID:        ${id}
  Path:      
  Operation: OperationTypeApply
  Who:       ops@laptop
  Version:   1.11.4
  Created:   2026-03-04 10:14:42.526937455 +0000 UTC
  Info:      
`;

it("reads a lock's holder", () => {
  expect(findLockHolder(lockError('PreconditionFailed', 'a-1'))).toEqual({
    id: 'a-1',
    who: 'ops@laptop',
    operation: 'OperationTypeApply',
    since: '2026-03-04T10:14:42.526Z',
  });
});

it("does not take the engine's description of itself for the holder", () => {
  const overHttp = lockError('HTTP remote state already locked:\nID=a-1', 'own');
  expect(findLockHolder(overHttp)).toEqual({ id: 'a-1', who: null, operation: null, since: null });
  expect(findLockHolder(lockError('Workspace is already locked: default', 'own'))).toBeUndefined();
});

it('names no lock whose ID could be read as a flag', () => {
  expect(findLockHolder(lockError('locked', '-force'))).toBeUndefined();
});

it.each([
  [0, 'Would have removed nothing.', null],
  [1, 'No state file was found!', null],
  [1, 'Error: Error acquiring the state lock\n\nError message: invalid auth', undefined],
  [0, 'Error: Error releasing the state lock', undefined],
  [1, 'Error: Backend initialization required', undefined],
  [null, '', undefined],
])('calls the state free only if the probe got the lock: %s %j', (exitCode, output, expected) => {
  expect(readProbe(exitCode, output)).toBe(expected);
});
