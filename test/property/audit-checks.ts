import { createPublicKey } from 'node:crypto';
import { expect } from 'vitest';
import { verifyExport } from '#server/audit/verify-export';
import { DIRS } from './content.js';
import type { Ledger } from './ledger.js';
import { lockKeeper } from './oracle.js';
import type { TestServer } from './test-server.js';

/** Pull numbers, by directory. */
export type Holders = Map<string, number>;

export async function readAudit(server: TestServer) {
  const lines = (await server.read('audit/export')).trim().split('\n');
  const events = lines.flatMap((line) => JSON.parse(line).event ?? []);
  return { lines, events };
}

/** Replays the log's locks, which must never have two holders or move during an apply. */
export function expectOneHolder(events, ledger: Ledger): Holders {
  const holders: Holders = new Map();
  const applying = new Map<string, string>();
  for (const { seq, action, outcome, subject, details } of events) {
    const where = `at audit event ${seq} (${action})`;
    const dirs = (details?.locks ?? []).map(([, dir]) => dir);
    for (const dir of action === 'lock.take' ? dirs : []) {
      expect(holders.get(dir), `the holder of ${dir} ${where}`).toBeUndefined();
      holders.set(dir, subject.pull);
    }
    for (const dir of action === 'lock.release' ? dirs : []) {
      expect(holders.get(dir), `the holder of ${dir} ${where}`).toBe(subject.pull);
      expect([...applying.values()], `the running applies ${where}`).not.toContain(dir);
      holders.delete(dir);
    }
    if (action === 'apply.start' && outcome === 'ok') {
      expect(holders.get(subject.dir), `the holder of ${subject.dir} ${where}`).toBe(subject.pull);
      applying.set(subject.run, subject.dir);
    }
    if (action === 'apply.finish' || action === 'run.lose') applying.delete(subject.run);
  }
  for (const dir of DIRS) {
    const keeper = lockKeeper(ledger, dir);
    if (keeper) expect(holders.get(dir), `the holder of ${dir}, which was applied`).toBe(keeper);
  }
  return holders;
}

export function expectEveryApply(events, { applies }: Ledger): void {
  const starts = events.filter(
    ({ action, outcome }) => action === 'apply.start' && outcome === 'ok',
  );
  expect(
    starts.map(({ subject }) => subject),
    'the audited applies',
  ).toMatchObject(
    applies.map(({ runId, plan }) => ({
      run: runId,
      pull: plan.pull,
      dir: plan.dir,
      commit: plan.head,
    })),
  );
  for (const { runId, plan, reported } of applies) {
    const outcomes = events
      .filter(({ action, subject }) => action === 'apply.finish' && subject.run === runId)
      .map(({ outcome }) => outcome);
    expect(outcomes, `the audited results of ${plan.name}`).toEqual(reported ? [reported] : []);
  }
}

/** Also against the chain heads that the apply comments quote. */
export async function expectExportVerifies(server: TestServer, comments: string[]): Promise<void> {
  const { lines } = await readAudit(server);
  const key = createPublicKey(await server.read('audit/key'));
  const anchors = comments.flatMap(
    (body) => /Audit chain head: .*`(\w{64})`/.exec(body)?.[1] ?? [],
  );
  expect(anchors, 'the quoted chain heads').not.toEqual([]);
  expect(await verifyExport(lines, key, anchors)).toMatchObject({ valid: true });
}
