/** One repository's locks, and its queue from the front. Pulls go by their numbers. */
export interface LockTable {
  locks: { key: string; number: number; appliedUnder: boolean }[];
  waiters: { number: number; keys: string[] }[];
}

export interface Wait {
  behind: { key: string; holder: number; place: number }[];
  /** A pull that this one waits for and that, perhaps through others, waits for this one. */
  deadlockWith: number | null;
}

function takenByOthers(table: LockTable, pull: number, keys: string[]): LockTable['locks'] {
  const wanted = new Set(keys);
  return table.locks.filter((lock) => lock.number !== pull && wanted.has(lock.key));
}

/** A pull gets all that it wants or nothing, and keeps only applied-under locks while it waits. */
export function decideLocks(table: LockTable, pull: number, wanted: string[]) {
  const waits = takenByOthers(table, pull, wanted).length > 0;
  const own = table.locks.filter((lock) => lock.number === pull);
  const granted = new Set(waits ? [] : wanted);
  const held = new Set(own.map(({ key }) => key));
  return {
    waits,
    take: [...granted].filter((key) => !held.has(key)),
    release: own
      .filter((lock) => !lock.appliedUnder && !granted.has(lock.key))
      .map(({ key }) => key),
  };
}

export function nextInLine<T extends LockTable>(table: T): T['waiters'][number] | undefined {
  return table.waiters.find(({ number, keys }) => takenByOthers(table, number, keys).length === 0);
}

export function describeWait(table: LockTable, pull: number): Wait | null {
  const waiter = table.waiters.find(({ number }) => number === pull);
  if (!waiter) return null;
  const behind = takenByOthers(table, pull, waiter.keys).map(({ key, number: holder }) => {
    const line = table.waiters.filter(
      (other) => other.number !== holder && other.keys.includes(key),
    );
    return { key, holder, place: line.indexOf(waiter) + 1 };
  });
  const deadlock = behind.find(({ holder }) => waitsFor(table, holder).has(pull));
  return { behind, deadlockWith: deadlock?.holder ?? null };
}

function waitsFor(table: LockTable, pull: number): Set<number> {
  const reached = new Set([pull]);
  for (const number of reached) {
    const keys = table.waiters.find((waiter) => waiter.number === number)?.keys ?? [];
    for (const lock of takenByOthers(table, number, keys)) reached.add(lock.number);
  }
  return reached;
}
