import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { approveAndApply, planned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, forgeFlags } from '../support/e2e/planlock-setup.js';
import { startGithubRig } from '../support/forge/index.js';
import { Daemon, reservePort, serviceDir } from '../support/services/daemon.js';
import { startPostgres } from '../support/services/index.js';
import { query } from '../support/services/postgres.js';
import { program, tools } from '../support/tools.js';
import { composeProject } from './compose.js';
import { asVariables, relocate, startContainer } from './containers.js';
import { run } from './run.js';

const REPOS = String.raw`
repos:
  - id: /.*/
    managed_state: true
    rules:
      - dir: '**'
        credentials:
          plan: { env: { KEY: { from_env: READ_KEY } } }
          apply: { env: { KEY: { from_env: WRITE_KEY } } }
workflows:
  default:
    plan:
      steps: [init, plan, run: 'test $KEY = the-read-key', run: 'cat /proc/[0-9]*/environ | tr "\0" "\n"']
    apply:
      steps: [run: 'test $KEY = the-write-key', apply]`;

/** Runs a service's health check, with the program from this machine. */
function healthCheck(file, { healthcheck, environment }, places) {
  const [form, name, ...args] = healthcheck.test.map((arg) => relocate(arg, places));
  expect([form, name]).toEqual(['CMD', basename(file)]);
  return run(file, args, { env: environment });
}

/** The user, password and database that PostgreSQL's image makes from its variables. */
async function startDatabase(service) {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB } = service.environment;
  const url = await postgres.newDatabase();
  await query(url, `CREATE DATABASE ${POSTGRES_DB} OWNER ${POSTGRES_USER}`);
  await query(url, `ALTER USER ${POSTGRES_USER} PASSWORD '${POSTGRES_PASSWORD}'`);
  const { host, port } = new URL(url);
  const isReady = join(dirname(await program('postgres')), 'pg_isready');
  await healthCheck(isReady, service, { 5432: port });
  return host;
}

async function startQueue(service) {
  const [name, ...args] = service.command;
  const [file, port] = [await program(name), `${await reservePort()}`];
  const client = join(dirname(file), 'redis-cli');
  const redis = new Daemon({
    file,
    args: [...args, '--bind', '127.0.0.1', '--port', port],
    dir: serviceDir('redis'),
    signal: 'KILL',
    probe: () => healthCheck(client, service, { 6379: port }),
  });
  onTestFinished(() => redis.stop());
  await redis.start();
  const withoutPassword = { ...service, environment: {} };
  await expect(healthCheck(client, withoutPassword, { 6379: port })).rejects.toThrow('NOAUTH');
  return `127.0.0.1:${port}`;
}

it('plans and applies a pull with the commands and variables of docker-compose.yml', async () => {
  const rig = await startGithubRig();
  onTestFinished(() => rig.stop());
  const project = composeProject();
  await project.setUp();
  const mirror = asVariables({ 'provider-mirror': tools.providerMirror });
  project.addVariables('server.env', asVariables({ ...forgeFlags(rig), 'api-secret': API_SECRET }));
  project.addVariables('plan.env', { ...mirror, READ_KEY: 'the-read-key' });
  project.addVariables('apply.env', { ...mirror, WRITE_KEY: 'the-write-key' });
  writeFileSync(join(project.dir, '.compose/config/repos.yaml'), REPOS);
  const { services, secrets } = await project.config();

  const serverPort = `${await reservePort()}`;
  const url = `http://127.0.0.1:${serverPort}`;
  const hosts = {
    'postgres:5432': await startDatabase(services.postgres),
    'redis:6379': await startQueue(services.redis),
    'server:4141': `127.0.0.1:${serverPort}`,
  };
  async function start(name) {
    const service = services[name];
    const places = { ...hosts, 4141: serverPort, 4142: `${await reservePort()}` };
    for (const { type, source, target } of service.volumes) {
      places[target] = type === 'bind' ? source : join(project.dir, 'volumes', source);
      if (type === 'volume') mkdirSync(places[target], { recursive: true });
    }
    for (const { source, target } of service.secrets ?? []) places[target] = secrets[source].file;
    const probe = () => healthCheck(process.execPath, service, places);
    return startContainer({ args: service.command, env: service.environment, places, probe });
  }
  const server = await start('server');
  const [planner, applier] = await Promise.all([start('plan-worker'), start('apply-worker')]);
  rig.webhooks.sendTo(`${url}/events`);

  const latch = await Latch.start();
  const repo = await rig.createRepo({ 'README.md': 'Infrastructure.\n' });
  const pull = await repo.openPull({ files: { 'app/main.tf': latch.inApply() } });
  expect(await planned(pull)).toContain('1 to add');

  const headers = { 'X-Atlantis-Token': API_SECRET };
  const read = async (path) => (await fetch(`${url}/api/v1/${path}`, { headers })).json();
  const seenByPlan = (await read(`runs/${(await read('runs')).items[0].id}/log`)).lines.join('\n');
  expect(seenByPlan).toContain('TF_IN_AUTOMATION=');
  for (const secret of Object.values(parseEnv(readFileSync(join(project.dir, '.env'), 'utf8')))) {
    expect(seenByPlan).not.toContain(secret);
  }

  // As `docker compose down` does, in mid-apply: first the workers, then the server.
  const reply = approveAndApply(pull);
  await latch.reached();
  const exits = Promise.all([planner.terminate(), applier.terminate()]);
  await eventually(() => applier.log().includes('Got SIGTERM'), applier.log);
  latch.release();
  expect(await exits).toEqual([0, 0]);
  expect(await reply).toContain('**Applied.**');
  expect(await server.terminate()).toBe(0);
  for (const { log } of [server, planner, applier])
    expect(log()).not.toMatch(/no effect|for servers/);
}, 600_000);
