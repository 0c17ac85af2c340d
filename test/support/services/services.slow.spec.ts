import { PutObjectCommand } from '@aws-sdk/client-s3';
import { expect, it, onTestFinished } from 'vitest';
import { startPostgres, startRedis, startS3 } from './index.js';
import { query } from './postgres.js';

it('keeps what PostgreSQL committed across a crash, behind a password', async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const url = await postgres.newDatabase();
  await query(url, 'CREATE TABLE t AS SELECT 7 AS n');

  await postgres.restart();

  expect(await query(url, 'SELECT n FROM t')).toEqual([{ n: 7 }]);
  await expect(query(url.replace('@', 'x@'), 'SELECT 1')).rejects.toThrow('password');
});

it('takes Redis back to a snapshot', async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  await redis.command('SET', 'a', 'old');
  await redis.snapshot();
  await redis.flush();
  expect(await redis.command('GET', 'a')).toBeNull();

  await redis.restoreSnapshot();

  expect(await redis.command('GET', 'a')).toBe('old');
});

it('cuts the S3 server off, and brings it back with what it held', async () => {
  const s3 = await startS3();
  onTestFinished(s3.stop);
  const bucket = await s3.newBucket();
  await s3.client.send(new PutObjectCommand({ Bucket: bucket, Key: 'a', Body: 'x'.repeat(9999) }));

  await s3.cutOff();
  await expect(fetch(s3.endpoint)).rejects.toThrow('fetch failed');
  await s3.reconnect();

  expect((await fetch(`${s3.endpoint}/${bucket}/a`)).status).toBe(403);
  expect(await s3.list(bucket)).toEqual(['a']);
});
