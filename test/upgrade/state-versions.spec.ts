import 'reflect-metadata';
import { expect, it } from 'vitest';
import { viewVersion } from '#server/api/state-reader';
import { Run } from '#server/runs/run.entity';
import { StateVersion } from '#server/state/state.entities';
import { withStorage } from '#server/storage';
import { releasedDataDir, RELEASES } from './releases.js';

/** Later releases keep the writer with the version itself. */
const WRITER_ONLY_IN_RUN = ['75ffc83', '6b0f911'];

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
      const actor = WRITER_ONLY_IN_RUN.includes(commit) ? null : 'alice';
      expect(await viewVersion(tx, row)).toMatchObject({ ...known, actor, runId: null });
    }),
  ),
);
