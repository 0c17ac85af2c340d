import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Problems } from '../problems.js';
import { resolveProject } from '../resolve.js';
import { readRepoConfig } from './repo-config.js';

const ROLE = 'arn:aws:iam::111122223333:role/plan';
const AWS = `aws: { role_arn: "${ROLE}" }`;
const KEYS = 'env: { AWS_ACCESS_KEY_ID: id, AWS_REGION: eu-west-1 }';

function read(text) {
  const problems = new Problems();
  const config = readRepoConfig(text, 'repos.yaml', problems);
  problems.throwIfAny();
  return config;
}

/** One rule for each argument. */
function planCredentials(...phases) {
  const rules = phases.map((phase) => `{ dir: "**", credentials: { plan: { ${phase} } } }`);
  const config = read(`repos: [{ id: /.*/, rules: [${rules.join()}] }]`);
  return resolveProject(config, 'a/b/c', { dir: 'app', workspace: 'default' }).credentials.plan;
}

it('keeps the shape of credentials that have no identity', () => {
  expect(planCredentials('env: { A: b }')).toStrictEqual({ env: { A: { value: 'b' } } });
});

it("lets a later rule replace a cloud's keys with an identity, and the reverse", () => {
  expect(planCredentials(KEYS, 'oidc: { audience: vault, token_ttl: 1m }', AWS)).toEqual({
    env: { AWS_REGION: { value: 'eu-west-1' } },
    identities: {
      aws: { roleArn: ROLE, audience: 'sts.amazonaws.com', ttlMs: 900_000 },
      oidc: { audience: 'vault', ttlMs: 60_000 },
    },
  });
  expect(Object.keys(planCredentials(AWS, KEYS))).toEqual(['env']);
});

it.each([
  ['aws: { role_arn: plan }', 'role_arn` must look like `arn:aws:iam::'],
  [`aws: { role_arn: "${ROLE}", token_ttl: 13h }`, 'from 5s to 12h'],
  [`aws: { role: "${ROLE}" }`, 'is not a known key'],
  [`${AWS}, ${KEYS}`, 'AWS_ACCESS_KEY_ID` would be used in place of the identity'],
  ['gcp: { provider: projects/acme/pool }', 'provider` must look like `projects/123456/'],
  ['azure: { client_id: 00000000-0000-0000-0000-000000000000 }', 'tenant_id` is missing'],
  ['oidc: {}', 'audience` is missing'],
  ['oidc: { audience: a, token_env: "A B" }', 'token_env` must look like'],
])('refuses %s', (phase, message) => {
  expect(() => planCredentials(phase)).toThrow(message);
});

it.each(['aws', 'gcp', 'azure', 'vault'])('the page on %s shows a valid rule', (name) => {
  const page = readFileSync(
    new URL(`../../../../docs/identity/${name}.md`, import.meta.url),
    'utf8',
  );
  const { credentials } = read(/```yaml\n(.*?)```/s.exec(page)[1]).repos[0].rules[0];
  const kinds = [credentials.plan, credentials.apply].flatMap((one) => Object.keys(one.identities));
  expect(kinds).toEqual(Array(2).fill(name === 'vault' ? 'oidc' : name));
});
