import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { startBacking } from '../support/cluster/backing.js';
import { WORKER_TOKENS } from '../support/cluster/cluster.js';
import { approveAndApply, planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { API_SECRET, forgeFlags } from '../support/e2e/planlock-setup.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';
import { reservePort } from '../support/services/daemon.js';
import { tools } from '../support/tools.js';
import { IRSA_EXAMPLE, render } from './chart.js';
import { asVariables, relocate, startContainer } from './containers.js';

const TOKEN_DIR = '/var/run/secrets/eks.amazonaws.com/serviceaccount';

/** Stands in for AWS STS: it notes who asked for which role, and hands out the test store's keys. */
async function startSts({ AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY }) {
  const asked = new Set();
  const answer = async (request, response) => {
    const form = new URLSearchParams(await text(request));
    asked.add(`${form.get('WebIdentityToken')} as ${form.get('RoleArn')?.split('/').pop()}`);
    response.end(`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>${AWS_ACCESS_KEY_ID}</AccessKeyId>
      <SecretAccessKey>${AWS_SECRET_ACCESS_KEY}</SecretAccessKey>
      <SessionToken></SessionToken>
      <Expiration>${new Date(Date.now() + 3_600_000).toISOString()}</Expiration>
    </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`);
  };
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

/** What EKS adds to a pod whose service account names a role. */
function withWebIdentity(chart, component, secrets) {
  const { spec } = structuredClone(chart.pod(component));
  const { name, annotations } = chart.find('ServiceAccount', component).metadata;
  const [container] = spec.containers;
  secrets[`token-${name}`] = { token: `token of ${name}` };
  spec.volumes.push({ name: 'aws-iam-token', secret: { secretName: `token-${name}` } });
  container.volumeMounts.push({ name: 'aws-iam-token', mountPath: TOKEN_DIR });
  container.env = [
    ...(container.env ?? []),
    { name: 'AWS_ROLE_ARN', value: annotations['eks.amazonaws.com/role-arn'] },
    { name: 'AWS_WEB_IDENTITY_TOKEN_FILE', value: `${TOKEN_DIR}/token` },
  ];
  return spec;
}

/** Does a kubelet's work for one pod: its volumes, variables and probes. */
async function startPod(spec, { chart, secrets, hosts, port }) {
  const [container] = spec.containers;
  const dir = scratchDir();
  const places = { ...hosts, [container.ports[0].containerPort]: `${port}` };
  for (const { name, mountPath } of container.volumeMounts) {
    // The test's own paths lie in /tmp.
    if (mountPath !== '/tmp') places[mountPath] = join(dir, name);
  }
  for (const { name, configMap, secret } of spec.volumes) {
    const files = configMap
      ? chart.find('ConfigMap', configMap.name.replace('planlock-', '')).data
      : (secrets[secret?.secretName] ?? {});
    mkdirSync(join(dir, name));
    for (const { key, path } of secret?.items ?? Object.keys(files).map((one) => ({ key: one }))) {
      writeFileSync(join(dir, name, path ?? key), relocate(files[key], places));
    }
  }
  const env = Object.assign({}, ...container.envFrom.map((one) => secrets[one.secretRef.name]));
  for (const { name, value, valueFrom } of container.env) {
    env[name] = value ?? secrets[valueFrom.secretKeyRef.name][valueFrom.secretKeyRef.key];
  }
  const passes = async (kind) => {
    const { httpGet } = container[`${kind}Probe`];
    expect(httpGet.port).toBe(container.ports[0].name);
    return (await fetch(`http://127.0.0.1:${port}${httpGet.path}`)).ok;
  };
  const probe = async () => {
    for (const kind of ['startup', 'liveness', 'readiness']) expect(await passes(kind)).toBe(true);
  };
  return { ...(await startContainer({ args: container.args, env, places, probe })), passes };
}

it("plans and applies a pull with the chart's commands and variables, each in its role", async () => {
  const [rig, backing] = await Promise.all([startGithubRig(), startBacking()]);
  onTestFinished(() => Promise.all([rig.stop(), backing.stop()]));
  const { postgres, redis, s3 } = backing;
  const [sts, bucket] = [await startSts(s3.env), await s3.newBucket()];

  const { 'gh-token': token, 'gh-webhook-secret': hookSecret, ...forge } = forgeFlags(rig);
  const endpoints = `{ env: { AWS_ENDPOINT_URL: '${sts.url}', HTTPS_PROXY: '${sts.url}' } }`;
  const repoConfig = `${parse(readFileSync(IRSA_EXAMPLE, 'utf8')).server.repoConfig}
  - id: /.*/
    rules: [{ dir: '**', credentials: { plan: ${endpoints}, apply: ${endpoints} } }]`;
  const store = { 'artifact-store': `s3://${bucket}/store`, 'artifact-endpoint': s3.endpoint };
  const worker = { config: { 'provider-mirror': tools.providerMirror } };
  const values = {
    server: { config: { ...forge, ...store }, repoConfig },
    planWorker: worker,
    applyWorker: worker,
    serviceMonitor: { enabled: true },
  };
  const chart = await render(values, IRSA_EXAMPLE);
  const workerSecret = (role) =>
    asVariables({ 'redis-url': redis.url, 'worker-token': WORKER_TOKENS[role] });
  const secrets = {
    'planlock-key': { 'encryption.key': randomBytes(32).toString('base64') },
    'planlock-plan-worker': workerSecret('plan'),
    'planlock-apply-worker': workerSecret('apply'),
    'planlock-server': {
      ...s3.env,
      ...asVariables({
        'database-url': await postgres.newDatabase(),
        'redis-url': redis.url,
        'plan-worker-token': WORKER_TOKENS.plan,
        'apply-worker-token': WORKER_TOKENS.apply,
        'gh-token': token,
        'gh-webhook-secret': hookSecret,
        'api-secret': API_SECRET,
        'metrics-secret': 'secret-of-the-scraper',
      }),
    },
  };

  const port = await reservePort();
  const service = chart.find('Service');
  const hosts = { [`${service.metadata.name}:${service.spec.ports[0].port}`]: `127.0.0.1:${port}` };
  const cluster = { chart, secrets, hosts };
  const startWorker = async (name) =>
    startPod(withWebIdentity(chart, name, secrets), { ...cluster, port: await reservePort() });
  // Kubernetes starts them in no order.
  const pods = await Promise.all([
    startPod(chart.pod('server').spec, { ...cluster, port }),
    startWorker('plan-worker'),
    startWorker('apply-worker'),
  ]);
  rig.webhooks.sendTo(`http://127.0.0.1:${port}/events`);

  const backend = `terraform {
    backend "s3" {
      bucket                      = "${bucket}"
      key                         = "app.tfstate"
      endpoints                   = { s3 = "${s3.endpoint}", sts = "${sts.url}", iam = "${sts.url}" }
      use_path_style              = true
      skip_credentials_validation = true
      skip_requesting_account_id  = true
    }\n}\n`;
  const repo = await rig.createRepo({ 'README.md': 'Infrastructure.\n' });
  const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('a', backend) } });

  expect(await planned(pull)).toContain('1 to add');
  expect([...sts.asked]).toEqual(['token of planlock-plan-worker as planlock-read']);
  sts.asked.clear();
  expect(await approveAndApply(pull)).toContain('**Applied.**');
  expect([...sts.asked]).toEqual(['token of planlock-apply-worker as planlock-write']);
  expect(await s3.list(bucket)).toContain('app.tfstate');

  const [{ path, authorization }] = chart.find('ServiceMonitor').spec.endpoints;
  const { name, key } = authorization.credentials;
  const headers = { authorization: `${authorization.type} ${secrets[name][key]}` };
  const metrics = await fetch(`http://127.0.0.1:${port}${path}`, { headers });
  expect(await metrics.text()).toContain('# TYPE planlock_');

  const [server, planner] = pods;
  await redis.crash();
  await eventually(async () => !(await planner.passes('readiness')), planner.log);
  expect(await planner.passes('liveness')).toBe(true);
  expect(await server.passes('readiness')).toBe(true);
  for (const { log } of pods) expect(log()).not.toMatch(/no effect|for servers/);
}, 600_000);
