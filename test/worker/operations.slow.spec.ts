import { expect, it } from 'vitest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { ENGINE_NAMES, INIT, sh, startRig } from './rig.js';

const FILES = {
  'app/main.tf': `
    variable "most" {}
    variable "least" {}
    resource "random_integer" "n" {
      for_each = toset(["a b"])
      min      = var.least
      max      = var.most
    }
    resource "terraform_data" "other" {}`,
};
const ADDRESS = 'random_integer.n["a b"]';
const IMPORT = { kind: 'import', address: ADDRESS, id: '7,1,9', args: ['-var=most=9'] };
const resultOf = (run) => run.result;

it.each(ENGINE_NAMES)('previews and carries out custom stages with %s', async (engine) => {
  const { plan, apply, backend } = await startRig({ engine });
  const workflow = {
    ...DEFAULT_WORKFLOW,
    import: [
      sh('echo "prepared as $TF_HTTP_USERNAME"'),
      INIT,
      { kind: 'import', extraArgs: ['-var', 'least=1'] },
      sh('echo "done as $TF_HTTP_USERNAME"'),
    ],
    stateRm: [sh(String.raw`terraform state rm "$(printf %s "$COMMENT_ARGS" | tr -d '\\')"`)],
  };
  const importing = await plan(FILES, { workflow, operation: IMPORT });
  expect(resultOf(importing)).toMatchObject({
    outcome: 'changes',
    review: {
      counts: { add: 0, change: 0, destroy: 0, import: 1 },
      resources: [{ address: ADDRESS, action: 'import' }],
      text: `prepared as reader\n${ADDRESS} will be imported. It matches the configuration.`,
    },
  });
  expect(resultOf(importing).review.resources[0].attributes).toContainEqual(
    expect.objectContaining({ path: 'result', after: { kind: 'known', text: '7' } }),
  );
  expect(backend.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  const imported = resultOf(await apply(importing));
  expect(imported).toMatchObject({
    outcome: 'applied',
    output: expect.stringContaining('done as writer'),
  });
  expect(imported.output).not.toContain('prepared as');
  expect(backend.state('app').resources.map(({ type }) => type)).toEqual(['random_integer']);
  expect(resultOf(await apply(importing)).outcome).toBe('stale-state');

  const failureOf = async (operation, more = {}) =>
    resultOf(await plan(FILES, { operation, ...more })).output;
  const removal = { kind: 'state-rm', addresses: ['random_integer.n'] };
  expect(await failureOf(IMPORT, { workflow })).toContain('is in the state already');
  expect(await failureOf({ ...removal, addresses: ['random_integer.n', 'a.b'] })).toContain(
    'The state has nothing at a.b.',
  );
  expect(await failureOf(removal, { workflow })).toContain('no built-in state_rm step');

  const removing = await plan(FILES, { workflow, operation: removal, unverifiedApply: true });
  expect(resultOf(removing)).toMatchObject({
    verified: false,
    review: { resources: [{ address: ADDRESS, action: 'forget' }] },
  });
  expect(backend.state('app').resources).toHaveLength(1);
  expect(resultOf(await apply(removing)).outcome).toBe('applied');
  expect(backend.state('app').resources).toEqual([]);
});
