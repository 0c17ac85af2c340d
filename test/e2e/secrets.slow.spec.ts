import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import request from 'supertest';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { approveAndApply, ask, planned, replanned } from '../support/e2e/conversation.js';
import { eventually } from '../support/e2e/eventually.js';
import { Latch } from '../support/e2e/latch.js';
import { API_SECRET, PlanlockProcess } from '../support/e2e/planlock-process.js';
import { filesHolding, filesUnder } from '../support/e2e/search-files.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { StateBackend } from '../support/state-backend.js';

const unique = (name) => `${name}-${randomBytes(12).toString('hex')}`;
const SERVER_ONLY = unique('server-only');
const DEPLOY_KEY = unique('deploy-key');

/** A project's `plan.sh` and `apply.sh` run first in their stages. */
const reposYaml = (deployKeyFile) => `
repos:
  - id: /.*/
    managed_state: true
    rules:
      - dir: remote/**
        credentials:
          plan:
            env: { TF_HTTP_USERNAME: reader, TF_HTTP_PASSWORD: { from_env: STATE_READ } }
          apply:
            env:
              TF_HTTP_USERNAME: writer
              TF_HTTP_PASSWORD: { from_env: STATE_WRITE }
              DEPLOY_KEY: { from_file: ${deployKeyFile} }
workflows:
  default:
    plan:
      steps: [run: test ! -f plan.sh || sh plan.sh, init, plan]
    apply:
      steps: [run: test ! -f apply.sh || sh apply.sh, apply]
`;

let rig;
let backend;
let server;
let secretsDir;

beforeAll(async () => {
  [rig, backend] = await Promise.all([startGiteaRig(), StateBackend.start()]);
  secretsDir = mkdtempSync(join(tmpdir(), 'planlock-secrets-'));
  writeFileSync(join(secretsDir, 'deploy-key'), DEPLOY_KEY);
  server = await new PlanlockProcess(rig, {
    repos: reposYaml(join(secretsDir, 'deploy-key')),
    flags: { 'log-level': 'debug' },
    env: { STATE_READ: backend.reader.password, STATE_WRITE: backend.writer.password, SERVER_ONLY },
  }).start();
});

afterAll(async () => {
  await server?.destroy();
  await Promise.all([rig?.stop(), backend?.close()]);
  if (secretsDir) rmSync(secretsDir, { recursive: true });
});

const openPull = async (files) => (await rig.createRepo()).openPull({ files });
const requestsFor = (state) => backend.requests.filter(({ name }) => name === state);

/** Reads what a held run has put in its /tmp, from outside, so that nothing is redacted. */
function readFromRun(name) {
  const file = filesUnder(join(server.dataDir, 'work')).find((path) => basename(path) === name);
  return readFileSync(file, 'utf8');
}

/** Everything that Planlock has said about a pull, and all its own log. */
async function everythingSaid(pull) {
  const events = await server.auditEvents(pull.repo.id);
  const runs = new Set(events.flatMap(({ subject }) => subject.run ?? []));
  const logs = await Promise.all([...runs].map((run) => server.cli('runs', 'log', run)));
  expect(logs.map(({ stderr }) => stderr).join('')).toBe('');
  const said = [await pull.botComments(), await pull.statuses(), events, logs];
  return `${JSON.stringify(said)}\n${server.log}`;
}

function useDatabase(work) {
  const database = new Sqlite(join(server.dataDir, 'planlock.db'), { fileMustExist: true });
  try {
    return work(database);
  } finally {
    database.close();
  }
}

function keyOf(id) {
  return useDatabase((database) =>
    database.prepare('SELECT wrapped FROM data_keys WHERE id = ?').pluck().get(id),
  );
}

async function latestBundle(pull) {
  const { subject } = (await server.auditEvents(pull.repo.id)).findLast(
    (event) => event.action === 'plan.finish' && event.subject.pull === pull.number,
  );
  const id = `bundle-${subject.plan}`;
  const file = join(server.dataDir, 'artifacts', id);
  return { id, file, content: readFileSync(file), key: keyOf(id) };
}

describe('credentials', () => {
  it.concurrent.each(['opentofu', 'terraform'])(
    'has %s plan as the read-only user, and apply as the writing one',
    async (engine) => {
      const pull = await openPull({
        'atlantis.yaml': `version: 3\nprojects: [{ dir: remote, terraform_distribution: ${engine} }]`,
        'remote/main.tf': valueProject('one', backend.block(engine)),
      });
      expect(await planned(pull)).toMatch(new RegExp(`${engine} will perform`, 'i'));
      const whilePlanning = requestsFor(engine);

      expect(await approveAndApply(pull)).toContain('**Applied.**');

      const whileApplying = requestsFor(engine).slice(whilePlanning.length);
      const kinds = (requests) => new Set(requests.map(({ user, method }) => `${user} ${method}`));
      expect(kinds(whilePlanning)).toEqual(new Set(['reader GET']));
      expect(kinds(whileApplying)).toEqual(
        new Set(['writer LOCK', 'writer GET', 'writer POST', 'writer UNLOCK']),
      );
      expect(backend.state(engine).resources).toHaveLength(1);
    },
  );

  it.concurrent(
    "shows a plan-time program its own credential, and nothing of the server's or of a running apply",
    async () => {
      const [applying, planning] = await Promise.all([Latch.start(), Latch.start()]);
      const otherRunsFile = unique('other-run');
      const other = await openPull({
        'remote/main.tf': valueProject('one', backend.block('busy')),
        'remote/apply.sh': `echo ${otherRunsFile} $DEPLOY_KEY | tee /tmp/note ~/note note\n${applying.command}`,
      });
      await planned(other);
      const applied = approveAndApply(other);
      await applying.reached();

      const places = ['/planlock/repo', '/planlock/home', '/planlock/data', '/planlock/tools'];
      const pull = await openPull({
        'remote/main.tf': valueProject('one', backend.block('curious')),
        'remote/plan.sh': `seen=$(
            env; git config --list; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline
            find ${places.join(' ')} /tmp ${server.dir} ${secretsDir} -type f -size -1000k -exec cat {} +
          ) 2>/dev/null
          printf %s "$seen" > /tmp/seen; ${planning.command}`,
      });
      await planning.reached();
      const seen = readFromRun('seen');
      expect(readFromRun('note')).toBe(`${otherRunsFile} ${DEPLOY_KEY}\n`);
      planning.release();
      applying.release();

      expect(seen).toContain(backend.reader.password);
      expect(seen).toContain('resource "terraform_data" "value"');
      const { user, token, webhookSecret } = rig.settings;
      const forbidden = {
        writer: backend.writer.password,
        masterKey: readFileSync(join(server.dataDir, 'encryption.key'), 'utf8').trim(),
        gitHeader: btoa(`${user}:${token}`),
        token,
        webhookSecret,
        otherRunsFile,
        DEPLOY_KEY,
        API_SECRET,
        SERVER_ONLY,
      };
      expect(Object.keys(forbidden).filter((name) => seen.includes(forbidden[name]))).toEqual([]);
      expect(await planned(pull)).toContain('1 to add');
      expect(await applied).toContain('**Applied.**');
    },
  );

  it.concurrent(
    "lets a plan's token only read managed state, and no token outlive its run",
    async () => {
      const [planning, applying] = await Promise.all([Latch.start(), Latch.start()]);
      const state = (method, token) =>
        request(server.url)[method]('/internal/state').auth('planlock', token);
      const forged = { version: 4, serial: 99, lineage: 'forged' };
      const pull = await openPull({
        'app/main.tf': valueProject('one'),
        'app/plan.sh': `printf %s "$TF_HTTP_PASSWORD" > /tmp/plan-token; ${planning.command}`,
        'app/apply.sh': `printf %s "$TF_HTTP_PASSWORD" > /tmp/apply-token; ${applying.command}`,
      });

      await planning.reached();
      const planToken = readFromRun('plan-token');
      await state('get', planToken).expect(204);
      for (const method of ['post', 'lock', 'unlock']) {
        await state(method, planToken).send(forged).expect(403);
      }
      await state('delete', planToken).expect(404);
      planning.release();
      await planned(pull);
      await state('get', planToken).expect(401);

      const applied = approveAndApply(pull);
      await applying.reached();
      const applyToken = readFromRun('apply-token');
      await state('get', applyToken).expect(204);
      applying.release();
      expect(await applied).toContain('**Applied.**');
      for (const token of [planToken, applyToken, '']) {
        await state('get', token).expect(401);
        await state('post', token).send(forged).expect(401);
      }
    },
  );
});

describe('what Planlock stores and says', () => {
  it('holds a sensitive value nowhere readable, after the plan and after the apply', async () => {
    const latch = await Latch.start();
    // Worked out by the engine, so that the repository's mirror does not hold it.
    const secret = createHash('sha256').update('a seed').digest('hex');
    const pull = await openPull({
      'app/main.tf': `
        resource "terraform_data" "password" {
          input = sensitive(sha256("a seed"))
          provisioner "local-exec" { command = "echo careless \${nonsensitive(sha256(sensitive("a seed")))}" }
        }
        output "password" {
          value     = terraform_data.password.output
          sensitive = true
        }`,
      'app/apply.sh': latch.command,
    });
    const expectItNowhere = async () => {
      expect(filesHolding(secret, server.dataDir)).toEqual([]);
      expect(filesHolding(secret, server.tempDir)).toEqual([]);
      expect(await everythingSaid(pull)).not.toContain(secret);
    };

    expect(await planned(pull)).toContain('(sensitive value)');
    await expectItNowhere();

    const applied = approveAndApply(pull);
    await latch.reached();
    // The control: the same search finds it in the running apply's plan file.
    expect(filesHolding(secret, server.dataDir).map((file) => basename(file))).toContain(
      'default.tfplan',
    );
    latch.release();
    expect(await applied).toContain('careless (redacted)');
    await expectItNowhere();

    await replanned(pull, () => pull.comment('atlantis plan -- -destroy'));
    await expectItNowhere();
  });

  it('shows no credential that a step prints in two writes', async () => {
    const inTwoWrites = (name) =>
      `printf 'it is %s' "$${name}" | head -c 15; echo "it is $${name}" | tail -c +16 >&2`;
    const pull = await openPull({
      'remote/main.tf': valueProject('one', backend.block('careless')),
      'remote/plan.sh': inTwoWrites('TF_HTTP_PASSWORD'),
      'remote/apply.sh': `${inTwoWrites('TF_HTTP_PASSWORD')}; ${inTwoWrites('DEPLOY_KEY')}; exit 1`,
    });

    expect(await planned(pull)).toContain('it is (redacted)\n');
    expect(await approveAndApply(pull)).toContain('it is (redacted)\nit is (redacted)\n');

    const said = await everythingSaid(pull);
    for (const secret of [backend.reader.password, backend.writer.password, DEPLOY_KEY]) {
      expect(said).not.toContain(secret.slice(-12));
      expect(filesHolding(secret.slice(-12), server.dir)).toEqual([]);
    }
  });

  it('shows no forge token when a clone fails, even at debug level', async () => {
    const { user, token } = rig.settings;
    const header = btoa(`${user}:${token}`);
    const repo = await rig.createRepo();
    const path = new RegExp(`^/${repo.name}\\.git/`);
    const message = `Bad request from ${user}:${token} with Basic ${header}`;
    const faults = [500, 403, 'reset'].map((status) => rig.api.fail({ path, status, message }));

    const pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });

    expect(await planned(pull)).toContain('1 to add');
    expect(faults.map(({ hits }) => hits)).toEqual([1, 1, 1]);
    const said = await everythingSaid(pull);
    expect(said).toMatch(/Cannot fetch from .*access was refused/);
    for (const secret of [token, header]) {
      expect(said).not.toContain(secret);
      expect(filesHolding(secret, server.dir)).toEqual([]);
    }
  });
});

describe.concurrent('a sealed plan', () => {
  it.each([
    ['its apply', (pull) => approveAndApply(pull)],
    ['a new plan', (pull) => replanned(pull, () => pull.comment('atlantis plan'))],
    ['an unlock', (pull) => ask(pull, 'atlantis unlock')],
    ['closing its pull', (pull) => pull.close()],
  ])('loses its key and its ciphertext to %s', async (_, end) => {
    const pull = await openPull({ 'app/main.tf': valueProject('one') });
    await planned(pull);
    const { id, file, key } = await latestBundle(pull);
    await eventually(
      () => filesHolding(key, server.dataDir).length > 0,
      () => 'The search does not find a key that is there.',
    );

    await end(pull);

    await eventually(
      () => !existsSync(file),
      () => `${file} is still there.`,
    );
    expect(keyOf(id)).toBeUndefined();
    await eventually(
      () => filesHolding(key, server.dataDir).length === 0,
      () => `The key can still be read in ${filesHolding(key, server.dataDir).join(', ')}.`,
    );
  });

  const swapFiles = (one, two) => {
    writeFileSync(one.file, two.content);
    writeFileSync(two.file, one.content);
  };
  const swapFilesAndKeys = (one, two) => {
    swapFiles(one, two);
    useDatabase((database) => {
      const update = database.prepare('UPDATE data_keys SET wrapped = ? WHERE id = ?');
      update.run(two.key, one.id);
      update.run(one.key, two.id);
    });
  };
  const flipBytes = (one, two) => {
    one.content[one.content.length >> 1] ^= 1;
    two.content[two.content.length - 1] ^= 1;
    for (const { file, content } of [one, two]) writeFileSync(file, content);
  };

  it.each([
    ["is swapped for another pull's", swapFiles, 'changed, damaged or swapped'],
    ['is swapped together with its key', swapFilesAndKeys, 'key is missing or is not its own'],
    ['has one byte flipped', flipBytes, 'changed, damaged or swapped'],
  ])('is refused before the engine starts if it %s', async (_, tamper, reason) => {
    const firstStep = await Latch.counter();
    const state = unique('tampered');
    const pulls = await Promise.all(
      ['one', 'two'].map((value) =>
        openPull({
          'remote/main.tf': valueProject(value, backend.block(`${state}-${value}`)),
          'remote/apply.sh': firstStep.command,
        }),
      ),
    );
    await Promise.all(pulls.map(planned));
    tamper(...(await Promise.all(pulls.map(latestBundle))));

    for (const reply of await Promise.all(pulls.map((pull) => approveAndApply(pull)))) {
      expect(reply).toContain('Apply refused');
      expect(reply).toContain(reason);
    }

    expect(firstStep.arrivals).toBe(0);
    const requests = [...requestsFor(`${state}-one`), ...requestsFor(`${state}-two`)];
    expect(requests.filter(({ user }) => user !== 'reader')).toEqual([]);
    await replanned(pulls[0], () => pulls[0].comment('atlantis plan'));
    expect(await approveAndApply(pulls[0])).toContain('**Applied.**');
    expect(firstStep.arrivals).toBe(1);
    expect(backend.states.get(`${state}-one`)).toContain('"one"');
  });

  it('brings an archive that the plan wrote to the apply, byte for byte', async () => {
    const pull = await openPull({
      'app/plan.sh': `head -c 300000 /dev/urandom > /tmp/code && mkdir ../build
        tar -czf ../build/code.tgz -C /tmp code && sha256sum ../build/code.tgz`,
      'app/main.tf': `resource "terraform_data" "function" {
          provisioner "local-exec" { command = "sha256sum ../build/code.tgz" }
        }`,
    });
    const [checksum] = /[0-9a-f]{64} +\.\.\/build\/code\.tgz/.exec(await planned(pull));

    const applied = await approveAndApply(pull);

    expect(applied).toContain('**Applied.**');
    expect(applied).toContain(checksum);
  });
});

describe('a server whose guarantees are weakened', () => {
  it('says so on every plan: --pass-env, --sandbox=none and unverified_apply', async () => {
    const warnings = [/share credentials/, /without a sandbox/, /\*\*Unverified:\*\*/];
    const pull = await openPull({ 'app/main.tf': valueProject('one') });
    const before = await planned(pull);
    expect(warnings.filter((warning) => warning.test(before))).toEqual([]);

    // A restart with this config would plan every open pull of this file again.
    await server.destroy();
    server = new PlanlockProcess(rig);
    await server.start({
      flags: { sandbox: 'none', 'pass-env': 'SHARED_*' },
      env: { SHARED_REGION: 'moon-1', SERVER_ONLY },
      repos: `
        repos:
          - id: /.*/
            managed_state: true
            rules: [{ dir: app, unverified_apply: true }]
        workflows:
          default:
            plan:
              steps: [run: 'echo "sees $SHARED_REGION$SERVER_ONLY."', init, plan]
            apply:
              steps: [run: echo anything]`,
    });
    const weakened = await openPull({ 'app/main.tf': valueProject('one') });

    const plan = await planned(weakened);
    expect(warnings.filter((warning) => !warning.test(plan))).toEqual([]);
    expect(plan).toContain('sees moon-1.');
    expect(await approveAndApply(weakened)).toContain('**Applied.**');
    const events = await server.auditEvents(weakened.repo.id);
    for (const action of ['plan.finish', 'apply.start']) {
      expect(events.find((event) => event.action === action).details.verified, action).toBe(false);
    }
  });
});
