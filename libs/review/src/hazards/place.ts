import { isTree, memberOf } from '#core/json';
import { hasMark, keysOf, narrow } from '../masks.js';
import type { ResourceChangeJson } from '../plan-json.js';
import { echoesSecret } from '../sensitive-values.js';
import { canonical, openJson } from './canonical.js';
import type { Test } from './clouds/cloud.js';
import { code } from './wording.js';

const IDENTIFIER = /^[\p{L}_][\p{L}\p{N}_-]*$/u;
const MAX_QUOTED_LENGTH = 120;

/** A value on one side of a change. Rules print values and paths only through it. */
export class Place {
  static readonly NOWHERE = new Place(null, false, []);

  private constructor(
    readonly value: unknown,
    private readonly unknown: unknown,
    /** Of both sides: a value that gains or loses its mark is hidden on both. */
    private readonly sensitive: unknown[],
    private readonly from?: { parent: Place; key: string | number } | undefined,
  ) {}

  static before(resource: ResourceChangeJson): Place {
    return new Place(resource.change.before, false, masksOf(resource));
  }

  /** `earlier` is another record of the same object, whose marks hold too. */
  static after(resource: ResourceChangeJson, earlier?: ResourceChangeJson): Place {
    const { after, after_unknown: unknown } = resource.change;
    const sensitive = [...masksOf(resource), ...(earlier ? masksOf(earlier) : [])];
    return new Place(after, unknown, sensitive);
  }

  /** Ends where a sensitive value starts, as its keys are sensitive too. */
  get path(): string {
    if (!this.from) return '';
    const { parent, key } = this.from;
    const start = parent.path;
    if (parent.sensitive.includes(true)) return start;
    if (typeof key === 'number' || !IDENTIFIER.test(key)) return `${start}[${JSON.stringify(key)}]`;
    return start === '' ? key : `${start}.${key}`;
  }

  get isUnknown(): boolean {
    return this.unknown === true;
  }

  get hasUnknown(): boolean {
    return hasMark(this.unknown);
  }

  get isSensitive(): boolean {
    return this.sensitive.some(hasMark);
  }

  /** In backticks. Null for a value that is sensitive, not a plain one, or too long to show. */
  get quoted(): string | null {
    if (this.isSensitive || !['string', 'number', 'boolean'].includes(typeof this.value)) {
      return null;
    }
    const text = String(this.value);
    return text === '' || text.length > MAX_QUOTED_LENGTH || /[\n`]/.test(text) ? null : code(text);
  }

  at(key: string | number): Place {
    const unknown = narrow(this.unknown, key);
    const sensitive = this.sensitive.map((mask) => narrow(mask, key));
    return new Place(memberOf(this.value, key), unknown, sensitive, { parent: this, key });
  }

  /** What is at `a.b`, through every item of each list on the way and at the end. */
  all(path: string): Place[] {
    return (path === '' ? [] : path.split('.')).reduce<Place[]>(
      (places, key) => places.flatMap((place) => place.at(key).items()),
      [this],
    );
  }

  passing({ path, is }: Test): Place[] {
    return this.all(path).filter(({ value }) => is.some((wanted) => wanted === value));
  }

  passes(test: Test): boolean {
    return this.passing(test).length > 0;
  }

  /** Of this value and of `others`. */
  keys(...others: unknown[]): (string | number)[] {
    const keys = keysOf(this.value, this.unknown, ...others);
    return Array.isArray(this.value) ? keys.map(Number) : keys;
  }

  /** With JSON text taken as what it stands for. */
  opened(): Place {
    return new Place(openJson(this.value), this.unknown, this.sensitive, this.from);
  }

  /** Whether every known part means the same as in `other`. */
  agreesWith(other: unknown): boolean {
    if (this.isUnknown) return true;
    if (!this.hasUnknown || !isTree(this.value)) return canonical(this.value) === canonical(other);
    return this.keys(other).every((key) => this.at(key).agreesWith(memberOf(other, key)));
  }

  items(): Place[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.at(index)) : [this];
  }
}

function masksOf(resource: ResourceChangeJson): unknown[] {
  const { before_sensitive: before, after_sensitive: after } = resource.change;
  return echoesSecret(resource) ? [before, after, { output: true }] : [before, after];
}
