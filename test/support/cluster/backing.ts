import { startPostgres, startRedis, startS3 } from '../services/index.js';

export type Backing = Awaited<ReturnType<typeof startBacking>>;

/** What several servers share. */
export async function startBacking() {
  const starts = [startPostgres(), startRedis(), startS3()] as const;
  const stop = () => Promise.allSettled(starts.map(async (start) => (await start).stop()));
  const [postgres, redis, s3] = await Promise.all(starts).catch(async (error) => {
    await stop();
    throw error;
  });
  return { postgres, redis, s3, stop };
}
