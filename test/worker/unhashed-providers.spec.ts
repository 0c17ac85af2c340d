import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Bubblewrap } from '#sandbox/bubblewrap';
import { ENGINE_NAMES, INIT, PLAN, sh, startRig, workflow } from './rig.js';

const FILES = { 'app/main.tf': 'resource "random_pet" "one" {}\n' };

/** The verb of each command that the sandbox runs, and whether it has providers unhashed. */
function watchCommands() {
  const seen: [string, boolean][] = [];
  const run = Reflect.get(Bubblewrap.prototype, 'run');
  const spy = vi.spyOn(Bubblewrap.prototype, 'run').mockImplementation(function (request, command) {
    const config = join(request.host.tools, basename(command.env.TF_CLI_CONFIG_FILE));
    seen.push([command.argv[1], readFileSync(config, 'utf8').includes('dev_overrides')]);
    return run.call(this, request, command);
  });
  onTestFinished(() => spy.mockRestore());
  return seen;
}

it.each(ENGINE_NAMES)('spares only the show of %s the hashing of providers', async (engine) => {
  const rig = await startRig({ engine });
  const seen = watchCommands();

  const applied = await rig.apply(await rig.plan(FILES));

  expect(applied.result.outcome).toBe('applied');
  expect(seen.filter(([verb]) => verb !== 'state')).toEqual([
    ['init', false],
    ['plan', false],
    ['show', true],
    ['apply', false],
  ]);
});

it('fails a plan whose step pointed a provider at another package of the mirror', async () => {
  const rig = await startRig();
  const swap = sh(
    'for link in $TF_DATA_DIR/providers/*/*/random/*/*; do ' +
      'ln -sfn /planlock/providers/registry.opentofu.org/hashicorp/local/*/* $link; done',
  );

  const { result } = await rig.plan(FILES, workflow([INIT, PLAN, swap]));

  expect(result.outcome).toBe('failed');
  expect(result.output).toContain('The engine could not read the saved plan.');
});
