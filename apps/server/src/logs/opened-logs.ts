import { LRUCache } from 'lru-cache';

/** Keeps the last few logs open, as they are read page by page. Ask the database before using one. */
export function openedLogs<T extends object>(sizeOf: (log: T) => number): LRUCache<string, T> {
  return new LRUCache<string, T>({
    max: 64,
    maxSize: 128_000_000,
    sizeCalculation: (log) => sizeOf(log) + 1,
    ttl: 60_000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
}
