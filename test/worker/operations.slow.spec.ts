import { expect, it, onTestFinished } from 'vitest';
import { DEFAULT_WORKFLOW } from '#core/workflow';
import { startS3 } from '../support/services/s3.js';
import {
  ENGINE_NAMES,
  INIT,
  ONE_RESOURCE,
  PLAN,
  sh,
  startRig,
  workflow as workflowOf,
} from './rig.js';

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
  expect(importing.result).toMatchObject({
    outcome: 'changes',
    review: {
      counts: { add: 0, change: 0, destroy: 0, import: 1 },
      resources: [{ address: ADDRESS, action: 'import' }],
      text: `prepared as reader\n${ADDRESS} will be imported. It matches the configuration.`,
    },
  });
  expect(importing.result.review.resources[0].attributes).toContainEqual(
    expect.objectContaining({ path: 'result', after: { kind: 'known', text: '7' } }),
  );
  expect(backend.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  const imported = (await apply(importing)).result;
  expect(imported).toMatchObject({
    outcome: 'applied',
    output: expect.stringContaining('done as writer'),
  });
  expect(imported.output).not.toContain('prepared as');
  expect(backend.state('app').resources.map(({ type }) => type)).toEqual(['random_integer']);
  expect((await apply(importing)).result.outcome).toBe('stale-state');

  const failureOf = async (operation, more = {}) =>
    (await plan(FILES, { operation, ...more })).result.output;
  const removal = { kind: 'state-rm', addresses: ['random_integer.n'] };
  expect(await failureOf(IMPORT, { workflow })).toContain('is in the state already');
  expect(await failureOf({ ...removal, addresses: ['random_integer.n', 'a.b'] })).toContain(
    'The state has nothing at a.b.',
  );
  expect(await failureOf(removal, { workflow })).toContain('no built-in state_rm step');

  const removing = await plan(FILES, { workflow, operation: removal, unverifiedApply: true });
  expect(removing.result).toMatchObject({
    verified: false,
    review: { resources: [{ address: ADDRESS, action: 'forget' }] },
  });
  expect(backend.state('app').resources).toHaveLength(1);
  expect((await apply(removing)).result.outcome).toBe('applied');
  expect(backend.state('app').resources).toEqual([]);

  const forAShell = workflowOf([INIT, { ...PLAN, extraArgs: ["-var 'least=1'"] }]);
  expect((await plan(FILES, { ...forAShell, operation: IMPORT })).result.outcome).toBe('changes');
});

it('finds a workspace missing on s3 without writing, even with credentials that could', async () => {
  const s3 = await startS3();
  onTestFinished(() => s3.stop());
  const bucket = await s3.newBucket();
  const { plan, apply } = await startRig();
  const skips = [
    'credentials_validation',
    'requesting_account_id',
    'metadata_api_check',
    's3_checksum',
  ];
  const backend = `terraform {
    backend "s3" {
      bucket         = "${bucket}"
      use_path_style = true
      endpoints      = { s3 = "${s3.endpoint}", sts = "${s3.endpoint}", iam = "${s3.endpoint}" }
      ${skips.map((name) => `skip_${name} = true`).join('\n')}
    }
  }`;
  const credentials = {
    env: Object.fromEntries(Object.entries(s3.env).map(([name, value]) => [name, { value }])),
  };
  const files = { 'app/backend.tf': backend, 'app/main.tf': ONE_RESOURCE };
  const inBlue = {
    project: { dir: 'app', workspace: 'blue', name: null },
    credentials,
    ...workflowOf([{ ...INIT, extraArgs: ['-backend-config "key=$REPO_REL_DIR.tfstate"'] }, PLAN]),
  };

  const encrypting = { ...files, 'app/main.tf': 'terraform {\n  encryption {}\n}\n' };
  expect((await plan(encrypting, inBlue)).result.output).toContain('"workspace new blue" by hand');
  const offer = await plan(files, inBlue);
  expect(offer.result).toMatchObject({ outcome: 'changes', createsWorkspace: true });
  expect(await s3.list(bucket)).toEqual([]);

  expect((await apply(offer, { credentials })).result.outcome).toBe('applied');
  expect(await s3.list(bucket)).toEqual(['env:/blue/app.tfstate']);
  expect((await apply(offer, { credentials })).result.outcome).toBe('stale-state');
  const real = (await plan(files, inBlue)).result;
  expect(real.review.counts.add).toBe(1);
  expect(real.state.locationDigest).toBe(offer.result.state.locationDigest);
});
