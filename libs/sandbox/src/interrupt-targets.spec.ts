import { expect, it } from 'vitest';
import { findInterruptTargets } from './interrupt-targets.js';

const table = (...rows) => rows.map(([pid, parent, program]) => ({ pid, parent, program }));

it('interrupts only the engine, not its wrapper, its providers or an engine that it runs', () => {
  const processes = table(
    [10, 1, 'dash'],
    [11, 10, 'terragrunt'],
    [12, 10, 'tee'],
    [13, 11, 'terraform1.9.0'],
    [14, 13, 'terraform-provider-aws'],
    [15, 13, 'tofu'],
    [20, 1, 'tofu'],
  );

  expect(findInterruptTargets(processes, 10, 'tofu')).toEqual({ pids: [13], areEngines: true });
});

it("interrupts all the command's processes when none is an engine", () => {
  const processes = table([10, 1, 'dash'], [11, 10, 'sleep'], [20, 1, 'tofu']);

  expect(findInterruptTargets(processes, 10, 'tofu').pids).toEqual([10, 11]);
});
