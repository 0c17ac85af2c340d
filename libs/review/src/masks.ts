import { isTree, memberOf } from '#core/json';

/** A mask is `true`, or a tree in the shape of a value with `true` at some places. */
export function hasMark(mask: unknown): boolean {
  return mask === true || (isTree(mask) && Object.values(mask).some(hasMark));
}

export function narrow(mask: unknown, key: string | number): unknown {
  return mask === true || memberOf(mask, key);
}

export function keysOf(...trees: unknown[]): string[] {
  return [...new Set(trees.flatMap((tree) => (isTree(tree) ? Object.keys(tree) : [])))];
}

export function unionOf(one: unknown, other: unknown): unknown {
  if (one === true || other === true) return true;
  if (!isTree(one) || !isTree(other)) return isTree(one) ? one : other;
  return Object.fromEntries(
    keysOf(one, other).map((key) => [key, unionOf(memberOf(one, key), memberOf(other, key))]),
  );
}

/** A step into a set is the member itself, which has no place, so the whole set is marked. */
export function maskOfPaths(paths: unknown[][]): unknown {
  const byStep = new Map<string, unknown[][]>();
  for (const [step, ...rest] of paths) {
    if (typeof step !== 'string' && typeof step !== 'number') return true;
    const group = byStep.get(String(step)) ?? [];
    group.push(rest);
    byStep.set(String(step), group);
  }
  return Object.fromEntries([...byStep].map(([step, group]) => [step, maskOfPaths(group)]));
}
