import { expect, it } from 'vitest';
import { findCompleted, wasRefusedAsStale } from './apply-output.js';

it("lists what the engine completed, and not a provisioner's words", () => {
  const output = `a.old (deposed object 1f2e): Destruction complete after 0s
module.m["a: b"].a.b[0]: Modifications complete after 1s [id=1]
a.c (local-exec): a.d: Creation complete after 0s
data.a.e: Read complete after 0s
a.f: Import complete [id=2]`;

  expect(findCompleted(output)).toEqual([
    { address: 'a.old', action: 'destroyed' },
    { address: 'module.m["a: b"].a.b[0]', action: 'updated' },
    { address: 'a.f', action: 'imported' },
  ]);
});

it('believes that a plan was stale only if nothing was started', () => {
  const error = '\nError: Saved plan is stale\n';

  expect(wasRefusedAsStale(error)).toBe(true);
  expect(wasRefusedAsStale(`a.b: Creating...\n${error}`)).toBe(false);
});
