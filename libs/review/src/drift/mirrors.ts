import { isTree, memberOf } from '#core/json';
import { canonical } from '../hazards/canonical.js';
import type { ResourceChangeJson } from '../plan-json.js';
import type { ThreeWay } from './three-ways.js';

/**
 * Some attributes show what other resources manage, as a role's `inline_policy` shows each
 * `aws_iam_role_policy`. The state has them late, though nobody has touched anything.
 */
export class Mirrors {
  /** The values of each resource, under every one of them. */
  private index: Map<string, { address: string; values: Set<string> }[]> | undefined;

  constructor(private readonly resources: ResourceChangeJson[]) {}

  /** Whether nothing has gone, and all that has come is held by resources that name this one. */
  explain(drift: ResourceChangeJson, { recorded, actual }: ThreeWay): boolean {
    // A single number or flag is too likely to turn up elsewhere by chance.
    if (!Array.isArray(actual) && typeof actual !== 'string') return false;
    const [before, after] = [itemsOf(recorded), itemsOf(actual)];
    if ([...before.keys()].some((key) => !after.has(key))) return false;
    const id = canonical(memberOf(drift.change.after, 'id'));
    const owners = this.holding(id).filter(({ address }) => address !== drift.address);
    return [...after].every(
      ([key, item]) =>
        before.has(key) ||
        owners.some(({ values }) => valuesOf(item).every((value) => values.has(value))),
    );
  }

  private holding(value: string) {
    if (!this.index) {
      this.index = new Map();
      for (const { address, change } of this.resources) {
        const holder = { address, values: new Set(valuesOf(change.before)) };
        for (const one of holder.values) {
          if (!this.index.get(one)?.push(holder)) this.index.set(one, [holder]);
        }
      }
    }
    return this.index.get(value) ?? [];
  }
}

function itemsOf(value: unknown): Map<string, unknown> {
  const items = new Map([value].flat().map((item) => [canonical(item), item]));
  items.delete('');
  return items;
}

function valuesOf(value: unknown): string[] {
  return isTree(value)
    ? Object.values(value).flatMap(valuesOf)
    : [canonical(value)].filter(Boolean);
}
