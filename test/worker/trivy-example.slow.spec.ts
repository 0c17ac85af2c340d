import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { Problems } from '#config/problems';
import { readRepoConfig } from '#config/repos/repo-config';
import { resolvePolicies } from '#config/resolve';
import { readPolicySets } from '#server/policies/read-policy-sets';
import { condaEnvironment } from '../plans/conda-environment.js';
import { program } from '../support/tools.js';
import { startRig } from './rig.js';

const EXAMPLES = fileURLToPath(new URL('../../examples/policies', import.meta.url));
const providerMirror = join(condaEnvironment(['terraform-provider-aws=6.46.0']), 'plugins');
const trivy = await program('trivy');

async function examplePolicies() {
  const text = readFileSync(join(EXAMPLES, 'repos-trivy.yaml'), 'utf8');
  const problems = new Problems();
  const config = readRepoConfig(text.replaceAll('/etc/planlock/policies', EXAMPLES), '', problems);
  problems.throwIfAny();
  return readPolicySets(resolvePolicies(config, 'host/acme/infra'));
}

/** Planning a creation asks AWS nothing, and the endpoints are the test's own in case it did. */
const project = (endpoint, cidr, description) => `
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  endpoints {
    ec2 = "${endpoint}"
    iam = "${endpoint}"
    sts = "${endpoint}"
  }
}

#trivy:ignore:*
resource "aws_security_group" "bastion" {
  description = ${JSON.stringify(description)}
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["${cidr}"]
  }
}
`;

async function scan(cidr, { description = 'SSH', files = {}, sandboxMounts = [trivy] } = {}) {
  const rig = await startRig({ engine: 'terraform', execution: { providerMirror, sandboxMounts } });
  const main = project(rig.backend.address('aws'), cidr, description);
  const { result } = await rig.plan(
    { 'app/main.tf': main, ...files },
    { policies: await examplePolicies() },
  );
  expect(result).toMatchObject({ outcome: 'changes' });
  return result.policies;
}

const OPEN_SSH = [
  {
    set: 'trivy',
    outcome: 'failed',
    output: expect.stringMatching(/^FAIL - \S*AWS-0107 - aws_security_group\.bastion/),
  },
];

it('passes a closed port', async () => {
  expect(await scan('10.0.0.0/8')).toEqual([{ set: 'trivy', outcome: 'passed', output: '' }]);
});

it("fails an open one, whatever the pull's files and values tell Trivy to ignore", async () => {
  const files = {
    'app/.trivyignore': 'AWS-0107\nAVD-AWS-0107\n',
    'app/trivy.yaml': 'severity: [LOW]\n',
  };
  const description = 'a\nEOF\n#trivy:ignore:*\n{{{';
  expect(await scan('0.0.0.0/0', { files, description })).toEqual(OPEN_SSH);
});

it('blocks on a plan that Trivy cannot parse', async () => {
  expect(await scan('0.0.0.0/0', { description: 'bell \u0007' })).toEqual([
    { set: 'trivy', outcome: 'error', output: expect.stringContaining('Error parsing file') },
  ]);
});

it('blocks where Trivy is missing', async () => {
  expect(await scan('10.0.0.0/8', { sandboxMounts: [] })).toMatchObject([{ outcome: 'error' }]);
});
