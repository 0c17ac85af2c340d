import 'reflect-metadata';
import { expect, it, onTestFinished } from 'vitest';
import { loadStorageSettings } from '#config/load-settings';
import { scratchDir } from '../../../../test/support/scratch-dir.js';
import { RunTokens } from '../run-tokens/run-tokens.js';
import { Run } from '../runs/run.entity.js';
import { openStorage } from '../storage.js';
import { Vault } from '../vault/vault.js';
import { ManagedStates } from './managed-states.js';
import { StateVersions } from './state-versions.js';
import { StateLock, StateVersion } from './state.entities.js';

const fileAt = (serial) => ({ serial, lineage: 'one', content: Buffer.from(`serial ${serial}`) });

async function startApply() {
  const settings = await loadStorageSettings({ 'data-dir': scratchDir() }, {});
  const { database, ring, store } = await openStorage(settings, 'server', 0);
  onTestFinished(() => database.close());
  const tokens = new RunTokens();
  const vault = new Vault(database, ring, store, { removeArtifact: async () => {} }, null);
  const plans = { get: async () => ({ basis: {} }) };
  const events = [];
  const states = new ManagedStates(
    database,
    new StateVersions(database, vault, { now: () => 0 }),
    plans,
    tokens,
    { record: async (_, event) => events.push(event) },
  );
  const token = await database.transaction(async (tx) => {
    await tx.insert(Run, {
      id: 'run',
      proposalId: 'repo#1',
      repoId: 'repo',
      number: 1,
      batchId: 'batch',
      planId: 'plan',
      phase: 'apply',
      status: 'running',
      position: 0,
      losses: 0,
      stopRequested: false,
      notBefore: 0,
      createdAt: 0,
    });
    return tokens.find(
      tx,
      await tokens.issue(tx, { runId: 'run', stateKey: 'app', canWrite: true }),
    );
  });
  return { database, states, token, events };
}

it("keeps a run's newer state when its older write arrives late", async () => {
  const { states, token } = await startApply();
  await states.write(token, fileAt(6));

  await states.write(token, fileAt(5));

  expect(String(await states.read(token))).toBe('serial 6');
});

it("refuses another lineage, and a serial below an earlier run's", async () => {
  const { database, states, token, events } = await startApply();
  await states.write(token, fileAt(6));
  await database.transaction((tx) => tx.update(StateVersion, { version: 1 }, { runId: 'earlier' }));

  expect(await states.write(token, fileAt(5))).toMatchObject({ kind: 'lower-serial' });
  expect(await states.write(token, { ...fileAt(7), lineage: 'two' })).toMatchObject({
    kind: 'other-lineage',
  });

  expect(String(await states.read(token))).toBe('serial 6');
  expect(events.map(({ outcome }) => outcome)).toEqual(['ok', 'refused', 'refused']);
});

it('takes neither a write nor a lock that was under way when its run ended', async () => {
  const { database, states, token } = await startApply();
  await states.write(token, fileAt(1));
  await database.transaction((tx) => states.endAccess(tx, 'run'));

  expect(await states.write(token, fileAt(2))).not.toBeNull();
  expect(await states.lock(token, '{}')).not.toBeNull();

  expect(String(await states.read(token))).toBe('serial 1');
  expect(await database.transaction((tx) => tx.count(StateLock))).toBe(0);
});
