import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { condaEnvironment } from '../plans/conda-environment.js';
import { startMoto } from '../plans/moto.js';
import { Workspace } from '../plans/workspace.js';
import { eventually } from '../support/e2e/eventually.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';
import { tools } from '../support/tools.js';
import { startAwsFront } from './aws-front.js';

const MINUTES = 60_000;
/** Only a name: the stand-in for STS reads the keys on loopback. */
const ISSUER = 'https://planlock.example.com';
const arnOf = (phase) => `arn:aws:iam::123456789012:role/planlock-${phase}`;

const backend = (key, more = '') => `
terraform {
  backend "s3" {
    bucket         = "acme-state"
    key            = "${key}/terraform.tfstate"
    use_lockfile   = true
    use_path_style = true
    ${more}
  }
}
`;

const QUEUES = `
provider "aws" {
  s3_use_path_style = true
}

resource "aws_sqs_queue" "dead" {
  name = "orders-dead"
}

resource "aws_sqs_queue" "orders" {
  name           = "orders"
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 4 })
}
`;

/** Whatever is not addressed to `url` goes to `proxy`, which lets nothing through. */
function endpoints(url, proxy) {
  const names = ['', '_STS', '_IAM', '_S3', '_SQS'].map((name) => `AWS_ENDPOINT_URL${name}`);
  return { ...Object.fromEntries(names.map((name) => [name, url])), HTTPS_PROXY: proxy };
}

/** As an administrator would, with keys that no run gets. */
async function applyExample(mirror, env, repository) {
  const options = { name: '', program: tools.terraform, mirrors: [mirror], env };
  const workspace = new Workspace({ ...options, dir: scratchDir() });
  cpSync(join(import.meta.dirname, '../../examples/identity/aws'), workspace.dir, {
    recursive: true,
  });
  await workspace.run('init');
  const variables = { issuer: ISSUER, repository, state_bucket: 'acme-state' };
  await workspace.apply(...Object.entries(variables).map((pair) => `-var=${pair.join('=')}`));
  const { resources } = JSON.parse(await workspace.run('state', 'pull'));
  const all = (type) =>
    resources.find((one) => one.type === type).instances.map(({ attributes }) => attributes);
  const policies = all('aws_iam_role_policy');
  return {
    provider: all('aws_iam_openid_connect_provider')[0],
    roles: all('aws_iam_role').map(({ name, arn, assume_role_policy }) => ({
      name,
      arn,
      trust: JSON.parse(assume_role_policy),
      policy: JSON.parse(policies.find(({ role }) => role === name).policy),
    })),
  };
}

async function commentOn(pull, index) {
  const probe = async () => (await pull.botComments())[index];
  return eventually(probe, () => `There is no comment ${index}.`, 5 * MINUTES);
}

it(
  'takes a queue and its dead-letter queue from pull to apply on web identity alone',
  { timeout: 15 * MINUTES },
  async () => {
    const prefix = condaEnvironment(['moto=5.1.22', 'terraform-provider-aws=6.46.0']);
    const mirror = join(prefix, 'plugins');
    const moto = await startMoto(join(prefix, 'bin', 'moto_server'));
    onTestFinished(() => void moto.stop());
    const motoUrl = moto.env.AWS_ENDPOINT_URL;
    const rig = await startGithubRig();
    onTestFinished(() => rig.stop());
    const repo = await rig.createRepo();
    const aws = await startAwsFront(motoUrl, () => ({
      ...account,
      jwksUrl: `${server.url}/.well-known/jwks.json`,
    }));
    const account = await applyExample(
      mirror,
      { ...moto.env, ...endpoints(motoUrl, aws.url) },
      repo.id,
    );
    expect((await fetch(`${motoUrl}/acme-state`, { method: 'PUT' })).status).toBe(200);
    const credentials = (phase) => ({
      aws: { role_arn: arnOf(phase), region: 'us-east-1' },
      env: { ...endpoints(aws.url, aws.url), AWS_MAX_ATTEMPTS: '2' },
    });
    const rule = {
      dir: 'prod/**',
      credentials: { plan: credentials('plan'), apply: credentials('apply') },
    };
    const server = await new PlanlockProcess(rig, {
      repos: JSON.stringify({ repos: [{ id: '/.*/', rules: [rule] }] }),
      flags: {
        'identity-issuer': ISSUER,
        'provider-mirror': mirror,
        'default-tf-distribution': 'terraform',
      },
    }).start();
    onTestFinished(() => server.destroy());
    const subject = (dir, phase) => `repo:${repo.id}:dir:${dir}:workspace:default:phase:${phase}`;

    const files = { 'prod/queues/main.tf': backend('prod/queues') + QUEUES };
    const pull = await repo.openPull({ files });
    const plan = await commentOn(pull, 0);
    expect(plan).toContain('2 to add');
    expect(plan).not.toContain('frozen');
    expect(new Set(aws.calls.map(({ action }) => action))).toEqual(
      new Set(['s3:ListBucket', 's3:GetObject']),
    );
    await eventually(
      async () => (await pull.statuses())['atlantis/plan']?.state === 'success',
      () => server.log,
    );
    await pull.approve('bob');
    await pull.comment('atlantis apply');
    expect(await commentOn(pull, 1)).toContain('**Applied.**');

    const queue = await fetch(motoUrl, {
      method: 'POST',
      headers: {
        authorization: 'AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/sqs/aws4_request',
        'content-type': 'application/x-amz-json-1.0',
        'x-amz-target': 'AmazonSQS.GetQueueAttributes',
      },
      body: JSON.stringify({ QueueUrl: `${motoUrl}/123456789012/orders`, AttributeNames: ['All'] }),
    });
    expect(JSON.parse((await queue.json()).Attributes.RedrivePolicy)).toEqual({
      deadLetterTargetArn: 'arn:aws:sqs:us-east-1:123456789012:orders-dead',
      maxReceiveCount: 4,
    });
    const state = 'arn:aws:s3:::acme-state/prod/queues/terraform.tfstate';
    expect(aws.calls).toEqual(
      expect.arrayContaining(
        [
          ['s3:PutObject', `${state}.tflock`],
          ['s3:PutObject', state],
          ['s3:DeleteObject', `${state}.tflock`],
        ].map(([action, resource]) => ({
          role: 'planlock-apply',
          action,
          resource,
          allowed: true,
        })),
      ),
    );
    expect(aws.calls.filter(({ allowed }) => !allowed)).toEqual([]);
    expect(
      new Set(aws.logins.map(({ role, sub, allowed }) => `${role} ${sub} ${allowed}`)),
    ).toEqual(
      new Set(
        ['plan', 'apply'].map((one) => `planlock-${one} ${subject('prod/queues', one)} true`),
      ),
    );

    // A pull that names the apply role itself, from a directory named like the end of its subject.
    const dir = 'prod/x:workspace:default:phase:apply';
    const asApply = `assume_role_with_web_identity = {
      role_arn                = "${arnOf('apply')}"
      web_identity_token_file = "/planlock/tools/identity/aws.jwt"
    }`;
    const eager = await repo.openPull({
      files: { [`${dir}/main.tf`]: backend('prod/x', asApply) },
    });
    expect(await commentOn(eager, 0)).toContain('AccessDenied');
    const sub = subject(dir.replaceAll(':', '%3A'), 'plan');
    const tries = aws.logins.filter((one) => one.role === 'planlock-apply' && one.sub === sub);
    expect(new Set(tries.map(({ allowed }) => allowed))).toEqual(new Set([false]));
    expect(aws.strays).toEqual([]);
  },
);
