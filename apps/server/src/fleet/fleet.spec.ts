import { expect, it, onTestFinished } from 'vitest';
import { PROTOCOL_VERSION } from '#core/worker-protocol';
import { Database } from '../database/database.js';
import { migrate, openDataSource } from '../database/open-database.js';
import { ENTITIES } from '../entities.js';
import { Fleet } from './fleet.js';

it('knows the engines of a worker that has only checked in with another server', async () => {
  const source = await openDataSource(':memory:', ENTITIES);
  await migrate(source);
  const database = new Database(source);
  onTestFinished(() => database.close());
  const execution = { sandbox: 'bubblewrap', passEnv: [] };
  const settings = { embeddedWorkers: false, leaseTimeoutMs: 60_000, execution };
  const [one, other] = ['one', 'other'].map(
    (nodeId) => new Fleet(database, { now: () => 0, nodeId, settings }),
  );
  const engines = [{ name: 'opentofu', version: '1.11.5' }];
  const worker = { id: 'worker', role: 'plan', hostname: 'host', version: '1', poolSize: 1 };

  await one.checkInWorker({ ...worker, ...execution, protocol: PROTOCOL_VERSION, engines });
  expect(() => other.engines()).toThrow('No plan worker has checked in yet');
  await other.catchUp();

  expect(other.engines()).toEqual(engines);
});
