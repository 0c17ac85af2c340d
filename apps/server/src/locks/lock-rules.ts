/** One repository's locks, and its queue from the front. Pulls go by their numbers. */
export interface LockTable {
  locks: { key: string; number: number; appliedUnder: boolean }[];
  waiters: { number: number; keys: string[] }[];
  /** The merged pulls that await their apply, oldest merge first, each with all its projects. */
  merges?: { number: number; keys: string[] }[];
}

export interface Wait {
  behind: { key: string; holder: number; place: number }[];
  /** A pull that this one waits for and that, perhaps through others, waits for this one. */
  deadlockWith: number | null;
}

/**
 * The earlier merge that has to be applied to this project first. A pull that has begun to apply
 * goes on, since it keeps locks that the earlier one may be waiting for.
 */
export function mergeAhead(table: LockTable, pull: number, key: string): number | undefined {
  const { merges = [], locks } = table;
  const place = merges.findIndex(({ number }) => number === pull);
  if (place < 1 || locks.some((lock) => lock.number === pull && lock.appliedUnder))
    return undefined;
  return merges.slice(0, place).find(({ keys }) => keys.includes(key))?.number;
}

function takenByOthers(table: LockTable, pull: number, keys: string[]) {
  const wanted = new Set(keys);
  const locked = table.locks.filter((lock) => lock.number !== pull && wanted.has(lock.key));
  for (const { key } of locked) wanted.delete(key);
  const promised = [...wanted].flatMap((key) => {
    const number = mergeAhead(table, pull, key);
    return number === undefined ? [] : { key, number };
  });
  return [...locked, ...promised];
}

/** What is merged goes before what is open, and otherwise the queue stays as it is. */
export function mergesFirst<Waiter extends { number: number }>(
  waiters: Waiter[],
  merges: { number: number }[],
): Waiter[] {
  const merged = merges.flatMap(({ number }) => waiters.filter((one) => one.number === number));
  return [...new Set([...merged, ...waiters])];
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
