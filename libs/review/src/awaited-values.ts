import { memberOf } from '#core/json';
import type { AwaitedValue } from '#core/plan-review';
import { actionOf } from './changes.js';
import { blockOf, keyOf, type Configuration, type Reference } from './configuration.js';
import { differencesOf, type Difference } from './differences.js';
import { hasMark, keysOf, narrow } from './masks.js';
import type { ResourceChangeJson } from './plan-json.js';
import type { RecordedDependencies } from './recorded-dependencies.js';
import type { Redactor } from './redactor.js';
import { ReferenceFollower } from './reference-follower.js';

/** For a reference such as `a.b[count.index].id`, of which the plan JSON keeps only `a.b`. */
const SOME_ATTRIBUTE = '*';
const MOST_SOURCES = 5;

type Source = Pick<AwaitedValue, 'address' | 'attribute'>;

/** The unknown values on which changes to existing resources rest, causes of replacement first. */
export function awaitedValues(
  resources: ResourceChangeJson[],
  configuration: Configuration,
  recorded: RecordedDependencies,
  redactor: Redactor,
): AwaitedValue[] {
  const unknowns = new UnknownValues(resources);
  const follower = new ReferenceFollower((target) => configuration.passages.get(target));
  const sourcesOf = (block: string, { path, before, sensitive, forcing }: Difference): Source[] => {
    const names = path.filter((step) => typeof step === 'string');
    const written = configuration.referencesAt(block, names);
    // The provider computes it. But `dynamic` blocks are missing from the plan JSON too.
    if (!written && !hasMark(forcing)) return [];
    const references = follower.follow(written ?? []);
    const isUsed = (other: string) =>
      recorded.get(block)?.has(other) || references.some(({ target }) => target === other);
    // The old value leads to the very instance, even through local values.
    const former = hasMark(sensitive) ? [] : unknowns.thatWere(before);
    const exact = former.filter(({ address }) => isUsed(blockOf(address)));
    const named = (source: Source) =>
      references.some(
        ({ target, attribute }) =>
          target === blockOf(source.address) && attribute === source.attribute,
      );
    if (exact.length > 0) return exact.some(named) ? exact.filter(named) : exact.slice(0, 1);
    return references.flatMap((reference) => unknowns.at(reference) ?? []).slice(0, MOST_SOURCES);
  };

  const awaited = new Map<string, AwaitedValue>();
  for (const resource of resources) {
    if (!['update', 'replace'].includes(actionOf(resource) ?? '')) continue;
    if (!hasMark(resource.change.after_unknown)) continue;
    const uses = new Set<string>();
    for (const difference of differencesOf(resource)) {
      if (!hasMark(difference.unknown)) continue;
      const attribute = String(difference.path[0]);
      for (const source of sourcesOf(blockOf(resource.address), difference)) {
        const id = `${source.address}.${source.attribute}`;
        if (uses.has(`${id} ${attribute}`)) continue;
        uses.add(`${id} ${attribute}`);
        const value = awaited.get(id) ?? { ...redacted(source, redactor), usedBy: [] };
        value.usedBy.push({
          ...redacted({ address: resource.address, attribute }, redactor),
          forcesReplacement: hasMark(difference.forcing),
        });
        awaited.set(id, value);
      }
    }
  }
  const values = [...awaited.values()];
  return [...values.filter(forcesReplacement), ...values.filter((one) => !forcesReplacement(one))];
}

function forcesReplacement({ usedBy }: AwaitedValue): boolean {
  return usedBy.some((use) => use.forcesReplacement);
}

function redacted({ address, attribute }: Source, redactor: Redactor): Source {
  return { address: redactor.redact(address), attribute: redactor.redact(attribute) };
}

/** The attributes that a plan leaves unknown, by how they are referred to and by what they were. */
class UnknownValues {
  private readonly byReference = new Map<string, Source>();
  private readonly byFormerValue = new Map<unknown, Source[]>();

  constructor(resources: ResourceChangeJson[]) {
    for (const { address, change } of resources) {
      const unknown = keysOf(change.after_unknown).filter((name) =>
        hasMark(narrow(change.after_unknown, name)),
      );
      if (unknown.length === 0) continue;
      const block = blockOf(address);
      const spellings = new Set([block, block + keyOf(address)]);
      for (const attribute of [...unknown, SOME_ATTRIBUTE]) {
        for (const spelling of spellings) {
          const id = `${spelling}.${attribute}`;
          // Where several instances fit, only their block can be named.
          this.byReference.set(id, {
            address: this.byReference.has(id) ? block : address,
            attribute,
          });
        }
        const former = memberOf(change.before, attribute);
        if (typeof former !== 'string' || former === '') continue;
        if (hasMark(narrow(change.before_sensitive, attribute))) continue;
        const same = this.thatWere(former);
        if (same.length < MOST_SOURCES)
          this.byFormerValue.set(former, [...same, { address, attribute }]);
      }
    }
  }

  at({ target, key = '', attribute = SOME_ATTRIBUTE }: Reference): Source | undefined {
    return this.byReference.get(`${target}${key}.${attribute}`);
  }

  thatWere(value: unknown): Source[] {
    return this.byFormerValue.get(value) ?? [];
  }
}
