import { spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import request from 'supertest';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { canonicalJson, sha256 } from '#core/digest';
import { approveAndApply, ask, planned, statusBecomes } from '../support/e2e/conversation.js';
import { API_SECRET, PlanlockProcess, runPlanlock } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGithubRig } from '../support/forge/index.js';

const BIN = fileURLToPath(new URL('../../bin/planlock.js', import.meta.url));
const ROUTES = ['/api/v1/audit/export', '/api/v1/audit/key'];

let rig;
let server;
let pull;
let quotedHead;
let earlierExport;
let exported;
let key;

beforeAll(async () => {
  rig = await startGithubRig();
  server = await new PlanlockProcess(rig).start();
  const repo = await rig.createRepo();
  pull = await repo.openPull({ files: { 'app/main.tf': valueProject('one') } });
  await planned(pull);
  await ask(pull, 'atlantis apply');
  earlierExport = (await api('/api/v1/audit/export')).text;
  quotedHead = /Audit chain head: event \d+, `(\w+)`/.exec(await approveAndApply(pull))[1];
  await statusBecomes(pull, 'atlantis/apply', 'success');
  await ask(pull, 'atlantis unlock', 'reader');
  [exported, key] = await Promise.all(
    ['export', 'key'].map(async (command) => (await server.cli('audit', command)).stdout),
  );
});

afterAll(async () => {
  await server?.destroy();
  await rig?.stop();
});

function api(route) {
  return request(server.url).get(route).set('X-Atlantis-Token', API_SECRET).buffer().expect(200);
}

function save(content) {
  const file = join(server.dir, randomUUID());
  writeFileSync(file, content);
  return file;
}

async function verify(content, args = [], keyText = key) {
  const file = save(content);
  const result = await runPlanlock(['audit', 'verify', ...args, file, '--key', save(keyText)]);
  return { ...result, stderr: result.stderr.replace(file, 'FILE') };
}

const linesOf = (content) => content.trim().split('\n');
const joined = (lines) => `${lines.join('\n')}\n`;

/** The line that names the approver of the apply. `line` counts from 1. */
function applyStart() {
  const lines = linesOf(exported);
  const index = lines.findIndex((line) => line.includes('"action":"apply.start"'));
  const record = JSON.parse(lines[index]);
  const forged = lines[index].replace('"approvers":["bob"]', '"approvers":["carol"]');
  return { lines, index, line: index + 1, seq: record.event.seq, forged };
}

/** An event that a record of this type follows. The server's clock decides where checkpoints fall. */
function eventBefore(type) {
  const lines = linesOf(exported);
  const records = lines.map((line) => JSON.parse(line));
  const index = records.findLastIndex(({ event }, at) => event && records[at + 1].type === type);
  return { lines, index, line: index + 1, seq: records[index].event.seq };
}

/** Mends each hash and link, as anyone can. Only the signatures need the server's key. */
function rehash(lines, { signedHashesToo = false } = {}) {
  let previous = '0'.repeat(64);
  return lines.map((line) => {
    const record = JSON.parse(line);
    if (record.type !== 'event') {
      return signedHashesToo && record.hash ? JSON.stringify({ ...record, hash: previous }) : line;
    }
    const body = canonicalJson({ ...record.event, previous });
    previous = sha256(body);
    return `{"type":"event","hash":"${previous}","event":${body}}`;
  });
}

async function expectInvalid(lines, line, why) {
  const { code, stdout, stderr } = await verify(typeof lines === 'string' ? lines : joined(lines));
  expect(stderr).toMatch(new RegExp(`^FILE:${line}: not valid: ${why}.*\\.\\n$`));
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
}

describe.concurrent('an audit export', () => {
  it('says who did what, refusals included', async () => {
    const events = linesOf(exported).flatMap((line) => JSON.parse(line).event ?? []);
    const told = events.map(({ actor, action, outcome }) => `${actor} ${action} ${outcome}`);

    const story = [
      'planlock server.start ok',
      'planlock plan.publish ok',
      'alice apply.request refused',
      'alice apply.request ok',
      'alice apply.start ok',
      'planlock state.write ok',
      'planlock apply.finish applied',
      'reader command refused',
    ];
    expect(told.filter((line) => story.includes(line))).toEqual(story);
  });

  it('verifies without the server, and holds the head that the apply comment quotes', async () => {
    const { seq, hash } = JSON.parse(linesOf(exported).at(-1));

    const result = await verify(exported, ['--head', quotedHead, '--head', hash]);

    expect(result).toEqual({ code: 0, stdout: `Valid: ${seq} events, head ${hash}\n`, stderr: '' });
  });

  it('fails with --head if it was made before that apply', async () => {
    expect((await verify(earlierExport)).code).toBe(0);

    const { code, stderr } = await verify(earlierExport, ['--head', quotedHead]);

    expect(code).toBe(1);
    expect(stderr).toContain(`no event has the hash ${quotedHead}`);
  });

  it('names an edited event', async () => {
    const { lines, index, line, seq, forged } = applyStart();

    await expectInvalid(lines.with(index, forged), line, `event ${seq} was edited`);
  });

  it('names a removed event', async () => {
    const { lines, index, line, seq } = eventBefore('event');

    await expectInvalid(lines.toSpliced(index, 1), line, `event ${seq} was removed or moved`);
  });

  it('names a removed event that a checkpoint signs', async () => {
    const { lines, index, line, seq } = eventBefore('checkpoint');

    await expectInvalid(
      lines.toSpliced(index, 1),
      line,
      `the signature for event ${seq} follows event ${seq - 1}: events were removed`,
    );
  });

  it('names reordered events', async () => {
    const { lines, index, line, seq } = eventBefore('event');
    const reordered = lines.toSpliced(index, 2, lines[index + 1], lines[index]);

    await expectInvalid(reordered, line, `event ${seq} was removed or moved`);
  });

  it('names where it was cut off: between events, in one, or at a signed checkpoint', async () => {
    const { lines, index, line, seq } = applyStart();
    const checkpoint = lines.findLastIndex((record) => record.includes('"type":"checkpoint"'));
    const upToCheckpoint = lines.slice(0, checkpoint + 1);
    const signed = JSON.parse(lines[checkpoint]).seq;

    await expectInvalid(lines.slice(0, line), line, `the export is cut off after event ${seq}`);
    await expectInvalid(
      joined(lines.slice(0, index)) + lines[index].slice(0, 100),
      line,
      `the record after event ${seq - 1} is damaged or cut off`,
    );
    await expectInvalid(upToCheckpoint, checkpoint + 1, `.*cut off after event ${signed}`);
    await expectInvalid(
      upToCheckpoint.with(checkpoint, lines[checkpoint].replace('checkpoint', 'end')),
      checkpoint + 1,
      `the signature for event ${signed} is forged`,
    );
  });

  it('names the events that were changed in a rehashed chain', async () => {
    const { lines, index, forged } = applyStart();
    const isSignature = (record) => 'signature' in JSON.parse(record);
    const after = lines.findIndex((record, at) => at > index && isSignature(record));
    const [from, to] = [lines.slice(0, index).findLast(isSignature), lines[after]].map(
      (record) => JSON.parse(record).seq,
    );
    const edited = lines.with(index, forged);
    expect(rehash(lines)).toEqual(lines);

    await expectInvalid(rehash(edited), after + 1, `events ${from + 1} to ${to} are not the ones`);
    await expectInvalid(
      rehash(edited, { signedHashesToo: true }),
      after + 1,
      `the signature for event ${to} is forged`,
    );
  });

  it("fails with another installation's key, and says what a key is", async () => {
    const { publicKey } = generateKeyPairSync('ed25519');
    const other = await verify(exported, [], publicKey.export({ type: 'spki', format: 'pem' }));
    const none = await verify(exported, [], 'not a key');

    expect(other).toMatchObject({ code: 1, stderr: expect.stringContaining('another key') });
    expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining('planlock audit key') });
  });

  it('ends quietly when its reader has seen enough', async () => {
    const child = spawn(process.execPath, [BIN, 'audit', 'export', '--data-dir', server.dataDir], {
      env: {},
    });
    child.stdout.destroy();

    const [stderr] = await Promise.all([text(child.stderr), once(child, 'close')]);

    expect(stderr).toBe('');
  });

  it('does not take a data dir that it cannot enter for an empty one', async () => {
    const { code, stderr } = await runPlanlock(['audit', 'export', '--data-dir', save('a file')]);

    expect(code).toBe(1);
    expect(stderr).toMatch(/^Cannot reach .*planlock\.db \(ENOTDIR\).*server's user\.\n$/);
  });

  it('asks for the data dir of a server', async () => {
    const { code, stderr } = await runPlanlock(['audit', 'export', '--data-dir', server.tempDir]);

    expect(code).toBe(1);
    expect(stderr).toBe(
      `${server.tempDir} holds no Planlock data. Give the server's --data-dir.\n`,
    );
  });
});

describe.concurrent('planlock runs log', () => {
  it('prints the output of a run that the audit log names', async () => {
    const { lines, index } = applyStart();

    const { code, stdout } = await server.cli(
      'runs',
      'log',
      JSON.parse(lines[index]).event.subject.run,
    );

    expect(code).toBe(0);
    expect(stdout).toContain('Apply complete! Resources: 1 added');
  });

  it('says where to find an id when there is no such run', async () => {
    const { code, stderr } = await server.cli('runs', 'log', '../planlock.db');

    expect(code).toBe(1);
    expect(stderr).toMatch(/^Run \S+ has no log\. .*planlock audit export.*\n$/);
  });
});

describe('the audit API', () => {
  it('serves the same export and key as the commands', async () => {
    const { text: served } = await api('/api/v1/audit/export');

    // The server may have signed a checkpoint since.
    expect(linesOf(served)).toEqual(expect.arrayContaining(linesOf(exported)));
    expect((await verify(served)).code).toBe(0);
    expect((await api('/api/v1/audit/key')).text).toBe(key);
  });

  it.each(ROUTES)('answers 401 at %s without the secret', async (route) => {
    await request(server.url)
      .get(route)
      .expect(401, /X-Atlantis-Token/);
    for (const wrong of ['', API_SECRET.slice(0, -1), rig.settings.webhookSecret]) {
      await request(server.url).get(route).set('X-Atlantis-Token', wrong).expect(401);
    }
  });

  it('answers 503 on a server without --api-secret, whose chain goes on', async () => {
    await server.restart({ flags: { 'api-secret': null } });

    for (const route of ROUTES) {
      for (const secret of ['', API_SECRET]) {
        const reply = request(server.url).get(route).set('X-Atlantis-Token', secret);
        await reply.expect(503, /--api-secret/);
      }
    }
    await server.stop();
    const { stdout } = await server.cli('audit', 'export');
    expect(stdout.match(/"server\.start"/g)).toHaveLength(2);
    expect((await verify(stdout, ['--head', quotedHead])).code).toBe(0);
  });
});
