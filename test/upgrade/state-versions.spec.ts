import 'reflect-metadata';
import { expect, it } from 'vitest';
import { viewVersion } from '#server/api/state-reader';
import { Run } from '#server/runs/run.entity';
import { StateVersion } from '#server/state/state.entities';
import { withStorage } from '#server/storage';
import { releasedDataDir, RELEASES } from './releases.js';

it.each(RELEASES)('lists a state version of release %s, with or without its run', (commit) =>
  withStorage(releasedDataDir(commit), 'owner', ({ database }) =>
    database.transaction(async (tx) => {
      const row = await tx.findOneByOrFail(StateVersion, { version: 1 });
      const known = { source: 'apply', serial: 1, lineage: row.lineage };

      expect(await viewVersion(tx, row)).toMatchObject({
        ...known,
        actor: 'alice',
        pull: { number: 1 },
        runId: expect.any(String),
      });
      await tx.delete(Run, row.runId);
      expect(await viewVersion(tx, row)).toMatchObject({ ...known, actor: null, runId: null });
    }),
  ),
);
