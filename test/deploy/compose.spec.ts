import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, it } from 'vitest';
import { composeProject } from './compose.js';

const SECRETS = ['POSTGRES_PASSWORD', 'REDIS_PASSWORD', 'PLAN_WORKER_TOKEN', 'APPLY_WORKER_TOKEN'];

async function setUpProject() {
  const project = composeProject();
  await project.setUp();
  const read = (file) => readFileSync(join(project.dir, file), 'utf8');
  return { ...project, read, secrets: parseEnv(read('.env')) };
}

const those = (services, test) => Object.keys(services).filter((name) => test(services[name]));

it.each(SECRETS)('has no default for %s, and names the remedy', async (name) => {
  const project = await setUpProject();
  writeFileSync(
    join(project.dir, '.env'),
    project.read('.env').replace(project.secrets[name], '').trimEnd(),
  );

  await expect(project.config()).rejects.toThrow(new RegExp(`${name}.*compose-setup.sh`));

  await project.setUp();
  await expect(project.config()).resolves.toHaveProperty('services.server');
});

it('makes private secrets, and keeps them when it is set up again', async () => {
  const project = await setUpProject();
  project.addVariables('server.env', { PLANLOCK_GH_USER: 'bot' });
  const files = ['.env', '.compose/encryption.key', '.compose/server.env'];
  const before = files.map(project.read);

  await project.setUp();

  expect(files.map(project.read)).toEqual(before);
  expect(new Set(Object.values(project.secrets)).size).toBe(SECRETS.length);
  const modeOf = (file) => (statSync(join(project.dir, file)).mode & 0o777).toString(8);
  expect(['.env', '.compose', '.compose/encryption.key'].map(modeOf)).toEqual([
    '600',
    '700',
    '644',
  ]);
});

it('gives each secret only to those that need it', async () => {
  const project = await setUpProject();
  project.addVariables('server.env', { PLANLOCK_GH_TOKEN: 'the-forge-token' });
  project.addVariables('plan.env', { KEY: 'the-read-key' });
  project.addVariables('apply.env', { KEY: 'the-write-key' });
  const { services } = await project.config();
  const holders = (text) => those(services, (service) => JSON.stringify(service).includes(text));

  expect(holders('the-write-key')).toEqual(['apply-worker']);
  expect(holders('the-read-key')).toEqual(['plan-worker']);
  expect(holders('the-forge-token')).toEqual(['server']);
  expect(holders('encryption-key')).toEqual(['server']);
  expect(holders(project.secrets.APPLY_WORKER_TOKEN)).toEqual(['apply-worker', 'server']);
  expect(holders(project.secrets.PLAN_WORKER_TOKEN)).toEqual(['plan-worker', 'server']);
  expect(holders(project.secrets.POSTGRES_PASSWORD)).toEqual(['postgres', 'server']);
});

it('keeps workers from PostgreSQL and each other, and relaxes confinement only for them', async () => {
  const { services } = await (await setUpProject()).config();
  const neighbours = (name) =>
    those(services, ({ networks }) =>
      Object.keys(networks).some((network) => network in services[name].networks),
    );

  expect(neighbours('plan-worker')).toEqual(['plan-worker', 'redis', 'server']);
  expect(neighbours('apply-worker')).toEqual(['apply-worker', 'redis', 'server']);
  expect(neighbours('postgres')).toEqual(['postgres', 'server']);
  expect(those(services, ({ ports }) => ports)).toEqual(['server']);
  expect(services.server.ports).toMatchObject([{ host_ip: '127.0.0.1', target: 4141 }]);
  expect(those(services, (one) => one.security_opt?.join().includes('unconfined'))).toEqual([
    'apply-worker',
    'plan-worker',
  ]);
  expect(those(services, (one) => one.privileged || one.cap_add || !one.healthcheck)).toEqual([]);
  expect(services['apply-worker'].stop_grace_period).toBe('2h0m0s');
});
