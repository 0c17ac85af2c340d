import { hasMark, keysOf, narrow, unionOf } from '../masks.js';
import { memberOf, type ResourceChangeJson } from '../plan-json.js';
import { echoesSecret } from '../sensitive-values.js';

const IDENTIFIER = /^[\p{L}_][\p{L}\p{N}_-]*$/u;
const MAX_QUOTED_LENGTH = 120;

/** A value on one side of a change. Rules print values and paths only through it. */
export class Place {
  private constructor(
    readonly value: unknown,
    /** Ends where a sensitive value starts, as its keys are sensitive too. */
    readonly path: string,
    private readonly unknown: unknown,
    private readonly sensitive: unknown,
  ) {}

  static before(resource: ResourceChangeJson): Place {
    return new Place(resource.change.before, '', false, sensitiveMaskOf(resource));
  }

  static after(resource: ResourceChangeJson): Place {
    const { after, after_unknown: unknown } = resource.change;
    return new Place(after, '', unknown, sensitiveMaskOf(resource));
  }

  get isKnown(): boolean {
    return !hasMark(this.unknown);
  }

  get isSensitive(): boolean {
    return hasMark(this.sensitive);
  }

  /** Null for a value that is sensitive, not a plain one, or long: a cut secret escapes redaction. */
  get text(): string | null {
    if (this.isSensitive || !['string', 'number', 'boolean'].includes(typeof this.value)) {
      return null;
    }
    const text = String(this.value);
    return text.length > MAX_QUOTED_LENGTH || text.includes('\n') ? null : text;
  }

  at(key: string | number): Place {
    return new Place(
      memberOf(this.value, key),
      this.sensitive === true && this.path !== '' ? this.path : extend(this.path, key),
      narrow(this.unknown, key),
      narrow(this.sensitive, key),
    );
  }

  /** What is at `a.b`, through every item of each list on the way and at the end. */
  all(path: string): Place[] {
    const keys = path === '' ? [] : path.split('.');
    return keys.reduce<Place[]>(
      (places, key) => places.flatMap((place) => place.at(key).items()),
      [this],
    );
  }

  keys(): string[] {
    return keysOf(this.value, this.unknown);
  }

  private items(): Place[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.at(index)) : [this];
  }
}

/** A value that gains or loses its mark is hidden on both sides. */
function sensitiveMaskOf(resource: ResourceChangeJson): unknown {
  const mask = unionOf(resource.change.before_sensitive, resource.change.after_sensitive);
  return echoesSecret(resource) ? unionOf(mask, { output: true }) : mask;
}

function extend(path: string, key: string | number): string {
  if (typeof key === 'number' || !IDENTIFIER.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === '' ? key : `${path}.${key}`;
}
