import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { openStream } from '#seal/cipher';
import { ENGINE_NAMES, INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const newToken = () => ['head', 'body', randomBytes(24).toString('hex')].join('.');
const terms = (ttlMs = 3_600_000) => ({ audience: 'any', ttlMs });
const PROVIDER = 'projects/1/locations/global/workloadIdentityPools/pool/providers/planlock';

function withIdentities(rig, identities) {
  const { username, password } = rig.backend.reader;
  const env = { TF_HTTP_USERNAME: { value: username }, TF_HTTP_PASSWORD: { value: password } };
  const tokens = Object.fromEntries(Object.keys(identities).map((kind) => [kind, newToken()]));
  return { credentials: { env, identities }, identity: { tokens } };
}

it('renews tokens in files that the run can only read, and keeps them from logs, bundle and policies', async () => {
  const rig = await startRig({
    execution: { passEnv: ['AWS_*'] },
    env: { AWS_ACCESS_KEY_ID: 'standing', AWS_MAX_ATTEMPTS: '2' },
  });
  const given = withIdentities(rig, {
    aws: { ...terms(), roleArn: 'arn:aws:iam::111122223333:role/plan' },
    gcp: { ...terms(), provider: PROVIDER, serviceAccount: 'plan@p.iam.gserviceaccount.com' },
    azure: { ...terms(), clientId: 'client', tenantId: 'tenant' },
    oidc: { ...terms(1500), tokenEnv: 'VAULT_JWT' },
  });
  const steps = [
    'env | sort; cat $GOOGLE_APPLICATION_CREDENTIALS; echo; echo first $(cat $AWS_WEB_IDENTITY_TOKEN_FILE)',
    'f=$PLANLOCK_OIDC_TOKEN_FILE; ! chmod +w $f && ! rm -f $f && ! touch $(dirname $f)/new',
    'for n in $(seq 600); do grep -q renewed $PLANLOCK_OIDC_TOKEN_FILE && exit; sleep 0.1; done; false',
    'echo later $VAULT_JWT $(cut -d. -f1 $ARM_OIDC_TOKEN_FILE_PATH) $(echo $VAULT_JWT | cut -d. -f1,3)',
  ];
  const policySteps = [sh('env; ls /planlock/tools')];
  const run = rig.startPlan(
    { 'app/main.tf': ONE_RESOURCE },
    {
      ...given,
      ...workflow([...steps.map((step) => sh(step)), INIT, PLAN]),
      policies: { steps: policySteps, sets: [], custom: true, conftestVersion: null },
    },
  );
  const all = Object.values(given.identity.tokens);
  let calls = 0;
  run.renewIdentity = () => {
    if (++calls === 1) throw new Error('The server is down');
    const token = `renewed${newToken()}`;
    all.push(token);
    return { aws: token, gcp: token, azure: token, oidc: token };
  };

  const { result, log, live, bundle, spec } = await run.ended;

  expect(result.outcome, log).toBe('changes');
  const [planLog, policyLog] = log.split('policy_check stage');
  expect(planLog.split('\n')).toEqual(
    expect.arrayContaining([
      'AWS_ROLE_ARN=arn:aws:iam::111122223333:role/plan',
      `AWS_ROLE_SESSION_NAME=planlock-plan-${spec.lease.runId}`,
      'AWS_MAX_ATTEMPTS=2',
      'ARM_USE_OIDC=true',
      'ARM_CLIENT_ID=client',
      'ARM_TENANT_ID=tenant',
      'first (redacted)',
      'later (redacted) renewedhead renewedhead.(redacted)',
    ]),
  );
  expect(planLog).not.toContain('AWS_ACCESS_KEY_ID');
  expect(JSON.parse(/^\{"type".*/m.exec(planLog)[0])).toMatchObject({
    type: 'external_account',
    audience: `//iam.googleapis.com/${PROVIDER}`,
    credential_source: { file: '/planlock/tools/identity/gcp.jwt' },
    service_account_impersonation_url: expect.stringContaining('/plan@p.iam.gserviceaccount.com:'),
  });
  expect(policyLog).toContain('policy-sets');
  expect(policyLog).not.toMatch(/identity|AWS_ROLE|ARM_|GOOGLE_|JWT/);
  const opened = gunzipSync(await buffer(openStream(Readable.from([bundle]), spec.bundleKey)));
  const everything = JSON.stringify({ result, log, live }) + opened.toString();
  expect(everything).toContain('"planDigest"');
  expect(all.filter((token) => everything.includes(token.split('.')[2]))).toEqual([]);
  expect(result.review.frozenSecrets).toBeUndefined();
});

it('starts no step when the server could give no identity', async () => {
  const rig = await startRig();

  const { result, log } = await rig.plan({}, { identity: { problem: 'Shorten the name.' } });

  expect(result).toEqual({ outcome: 'failed', output: 'Shorten the name.' });
  expect(log).not.toContain('Step 1');
});

it.each(ENGINE_NAMES)(
  'with %s, finds each way of freezing a token into the plan',
  async (engine) => {
    const rig = await startRig({ engine });
    const main = `${ONE_RESOURCE}
    variable "login" {}
    variable "api_token" {}
    variable "key_name" {}
    variable "token_file" {}
    variable "passing_token" { ephemeral = true }`;
    const set = (name, command) => ({ kind: 'env-command', name: `TF_VAR_${name}`, command });
    const steps = [
      set('passing_token', 'cat $PLANLOCK_OIDC_TOKEN_FILE'),
      set('token_file', 'echo $PLANLOCK_OIDC_TOKEN_FILE'),
      set('key_name', 'echo deployers'),
      { ...INIT, extraArgs: ['-backend-config=password=$TF_HTTP_PASSWORD'] },
      { ...PLAN, extraArgs: ['-var=api_token=from-elsewhere'] },
    ];

    const { result, log } = await rig.plan(
      { 'app/main.tf': main },
      {
        ...withIdentities(rig, { oidc: { ...terms(), tokenEnv: 'TF_VAR_login' } }),
        ...workflow(steps),
      },
    );

    expect(result.review?.frozenSecrets, log).toEqual([
      { via: 'backend', name: 'password' },
      { via: 'variable', name: 'api_token' },
      { via: 'variable', name: 'login' },
    ]);
  },
);
