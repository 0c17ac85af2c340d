import 'reflect-metadata';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startPostgres } from '../../../../test/support/services/index.js';
import { Database } from '../database/database.js';
import { migrate, openDataSource } from '../database/open-database.js';
import { ENTITIES } from '../entities.js';
import { ForgeBudget, HeldBackError } from './forge-budget.js';

let postgres;
let servers: ForgeBudget[];
let now = 1_800_000_000_000;
const databases: Database[] = [];

beforeAll(async () => {
  postgres = await startPostgres();
  const url = await postgres.newDatabase();
  for (let count = 0; count < 2; count++) {
    const source = await openDataSource({ url }, ENTITIES);
    await migrate(source);
    databases.push(new Database(source));
  }
  servers = databases.map((database) => new ForgeBudget(database, { now: () => now } as any));
});
afterAll(async () => {
  for (const database of databases) await database.close();
  await postgres?.stop();
});

it('lets two servers together write no more than the limit', async () => {
  const write = { account: 'busy', limits: [{ count: 10, perMs: 60_000 }], quota: null };

  const outcomes = await Promise.allSettled(
    Array.from({ length: 16 }, (_, index) => servers[index % 2].admit(write)),
  );

  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(10);
  await expect(servers[0].admit({ ...write, limits: [] })).resolves.toBeUndefined();
});

it('pauses one account on both servers, for little more than an hour at most', async () => {
  const read = { account: 'paused', limits: [], quota: null };
  await servers[1].admit(read);

  await servers[0].pause('paused', 365 * 24 * 3_600_000);
  await servers[0].pause('paused', 1000);

  now += 3_600_000;
  await expect(servers[1].admit(read)).rejects.toThrow(HeldBackError);
  await expect(servers[1].admit({ ...read, account: 'other' })).resolves.toBeUndefined();
  now += 60_000;
  await expect(servers[1].admit(read)).resolves.toBeUndefined();
});
