import { expect, it, onTestFinished } from 'vitest';
import { Database } from '../database/database.js';
import { migrate, openDataSource } from '../database/open-database.js';
import { ENTITIES } from '../entities.js';
import { ApiTokens } from './api-tokens.js';
import { ApiToken, StoredSession } from './auth.entities.js';
import { Pruner } from './pruner.js';

const DAY = 24 * 3_600_000;

it('refuses a token once it has expired, and prunes it with expired sessions', async () => {
  const source = await openDataSource(':memory:', ENTITIES);
  await migrate(source);
  const database = new Database(source);
  let now = 0;
  const runtime = { now: () => now, settings: { signIn: { sessionTtlMs: DAY } } };
  const tokens = new ApiTokens(runtime);
  const pruner = new Pruner(database, null, runtime);
  onTestFinished(() => database.close());
  const { secret } = await database.transaction(async (tx) => {
    await tx.insert(StoredSession, { digest: 'old', data: '{}', expiresAt: DAY });
    await tx.insert(StoredSession, { digest: 'live', data: '{}', expiresAt: DAY + 1 });
    return tokens.create(tx, 'dana', { name: 'ci', scopes: ['read'], expiresInDays: 1 });
  });
  const use = () => database.transaction((tx) => tokens.use(tx, secret));

  now = DAY - 1;
  expect(await use()).toMatchObject({ accountId: 'dana' });
  now = DAY;
  expect(await use()).toBeNull();

  await pruner.prune();
  expect(await database.transaction((tx) => tx.find(ApiToken))).toEqual([]);
  expect(await database.transaction((tx) => tx.find(StoredSession))).toMatchObject([
    { digest: 'live' },
  ]);
});
