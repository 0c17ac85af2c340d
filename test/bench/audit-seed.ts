import 'reflect-metadata';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { loadStorageSettings } from '#config/load-settings';
import { canonicalJson, sha256 } from '#core/digest';
import { EMPTY_CHAIN } from '#server/audit/audit-event';
import { signHead } from '#server/audit/export-format';
import { openStorage } from '#server/storage';

export const FIRST_EVENT_AT = Date.parse('2025-01-01T00:00:00Z');
const EVENT_EVERY_MS = 30_000;

/** One pull's life. */
const ACTIONS = [
  'pull.open',
  'lock.take',
  'plan.request',
  'plan.finish',
  'plan.publish',
  'approval.give',
  'apply.request',
  'apply.start',
  'apply.finish',
  'pull.merge',
];
const BY_PEOPLE = new Set(['pull.open', 'approval.give', 'apply.request', 'apply.start']);

function eventAt(seq, previous) {
  const pull = Math.ceil(seq / ACTIONS.length);
  const action = ACTIONS[(seq - 1) % ACTIONS.length];
  const user = `user-${pull % 200}`;
  const ofPlan = { dir: `stacks/app-${pull % 499}`, workspace: 'default', plan: `plan-${pull}` };
  return {
    seq,
    previous,
    time: new Date(FIRST_EVENT_AT + seq * EVENT_EVERY_MS).toISOString(),
    actor: BY_PEOPLE.has(action) ? user : 'planlock',
    source: 'forge',
    action,
    outcome: action === 'apply.finish' ? 'applied' : 'ok',
    subject: {
      // Half of all events are of one repository, so that some filters narrow down very little.
      repo: `git.example.com/acme/infra-${pull % 2 === 0 ? 0 : pull % 100}`,
      pull,
      commit: sha256(String(pull)).slice(0, 40),
      ...(!action.startsWith('pull.') && ofPlan),
      ...(/^apply\.(start|finish)/.test(action) && { run: `run-${pull}` }),
    },
    details: { author: user, fingerprint: previous },
  };
}

/**
 * Makes a data dir with a valid chain, signed at every tenth event. It is written as a release
 * without the index would have left it, so the migration builds that; returns how long it took.
 */
export async function seedAudit(dataDir, count) {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const open = async () =>
    openStorage(await loadStorageSettings({ 'data-dir': dataDir }, {}), 'server', Date.now());
  const { database, installation } = await open();
  await database.close();

  const sqlite = new Sqlite(join(dataDir, 'planlock.db'));
  sqlite.exec(`DROP TABLE audit_index; DELETE FROM migrations WHERE name LIKE 'AuditIndex%'`);
  const addEvent = sqlite.prepare('INSERT INTO audit_events VALUES (?, ?, ?)');
  const addCheckpoint = sqlite.prepare('INSERT INTO audit_checkpoints VALUES (?, ?, ?)');
  sqlite.transaction(() => {
    let { hash } = EMPTY_CHAIN;
    for (let seq = 1; seq <= count; seq++) {
      const body = canonicalJson(eventAt(seq, hash));
      hash = sha256(body);
      addEvent.run(seq, body, hash);
      if (seq % ACTIONS.length > 0) continue;
      addCheckpoint.run(seq, hash, signHead('checkpoint', { seq, hash }, installation.auditKey));
    }
  })();
  sqlite.close();

  const started = performance.now();
  await (await open()).database.close();
  return { migrationMs: performance.now() - started };
}
