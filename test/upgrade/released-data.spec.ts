import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { bundleOf } from '#server/plans/plan-rules';
import { logOf } from '#server/runs/run-artifacts';
import { runPlanlock } from '../support/e2e/planlock-process.js';
import { contentsOf } from './contents.js';
import { releasedDataDir, RELEASES } from './releases.js';

describe.each(RELEASES)('the data dir of release %s', (commit) => {
  it('is migrated, and all of it opens', async () => {
    const { records, events, open, appliedValue } = await contentsOf(releasedDataDir(commit));

    const plan = records.Plan.find(({ number }) => number === 2);
    expect(plan).toMatchObject({ status: 'ready', voidedBy: null, counts: { change: 1 } });
    expect(records.Approval.filter(({ endedBy }) => endedBy === null)).toMatchObject([
      { user: 'bob', planId: plan.id, fingerprint: plan.fingerprint },
    ]);
    expect(records.ProjectLock).toMatchObject([{ number: 2, key: plan.projectKey }]);
    expect((await open(bundleOf(plan))).length).toBeGreaterThan(1000);
    expect(await appliedValue()).toBe('one');
    expect(records.Run).toHaveLength(3);
    for (const { id } of records.Run) {
      expect(String(await open(logOf(id)))).toContain('terraform_data.value');
    }
    expect(events).toContainEqual(
      expect.objectContaining({ action: 'apply.finish', outcome: 'applied' }),
    );
  });

  it('is read by `audit export` and `runs log` before any server has migrated it', async () => {
    const { dataDir } = releasedDataDir(commit);
    const before = readFileSync(join(dataDir, 'planlock.db'));

    const exported = await runPlanlock(['audit', 'export', '--data-dir', dataDir]);
    const finish = exported.stdout.split('\n').find((line) => line.includes('"apply.finish"'));
    const { run } = JSON.parse(finish).event.subject;
    const log = await runPlanlock(['runs', 'log', run, '--data-dir', dataDir]);

    expect(exported.code).toBe(0);
    expect(log.stdout).toContain('Apply complete');
    expect(readFileSync(join(dataDir, 'planlock.db')).equals(before)).toBe(true);
  });
});
