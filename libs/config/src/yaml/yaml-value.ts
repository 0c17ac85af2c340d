import { isMap, isScalar, isSeq, type Node, type YAMLMap } from 'yaml';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { didYouMean } from '#core/suggest';
import type { Problems } from '../problems.js';
import { reportUnimplemented, type UnimplementedTable } from '../unimplemented.js';
import { YamlFile } from './yaml-file.js';

const MAX_MERGE_DEPTH = 16;

export function parseBoolean(text: string): boolean | undefined {
  if (/^(true|t|yes|on|1)$/i.test(text)) return true;
  return /^(false|f|no|off|0)$/i.test(text) ? false : undefined;
}

function isNull(node: Node | null): boolean {
  return (
    isScalar(node) && node.type === 'PLAIN' && /^(|~|null|Null|NULL)$/.test(String(node.value))
  );
}

/**
 * One value in a YAML file. Each reader returns undefined if the value is absent or wrong, and in
 * the second case records a problem with its line, so that reading goes on and finds the rest.
 */
export class YamlValue {
  private readonly node: Node | null;

  private constructor(
    private readonly file: YamlFile,
    node: unknown,
    private readonly path: string,
    /** `file:line` */
    readonly where: string,
  ) {
    const resolved = node === null ? null : file.resolve(node);
    this.node = isNull(resolved) ? null : resolved;
  }

  /** Undefined after a syntax error. */
  static parse(text: string, fileName: string, problems: Problems): YamlValue | undefined {
    const file = new YamlFile(text, fileName, problems);
    return file.valid ? new YamlValue(file, file.root, '', file.placeOf(file.root)) : undefined;
  }

  get shape(): 'absent' | 'scalar' | 'list' | 'map' {
    if (this.node === null) return 'absent';
    if (isScalar(this.node)) return 'scalar';
    return isSeq(this.node) ? 'list' : 'map';
  }

  private get label(): string {
    return this.path === '' ? 'The file' : inlineCode(this.path);
  }

  /** `predicate` continues a sentence whose subject is this value's path. */
  refuse(predicate: string): undefined {
    this.file.problems.add(this.where, `${this.label} ${predicate.replace(/(?<![.?])$/, '.')}`);
    return undefined;
  }

  warn(predicate: string): void {
    this.file.problems.warn(this.where, `${this.label} ${predicate}`);
  }

  required(example: string): this {
    if (this.node === null) this.refuse(`is missing. Add it, such as \`${example}\``);
    return this;
  }

  text(): string | undefined {
    if (this.node === null) return undefined;
    return isScalar(this.node) ? String(this.node.value) : this.refuse('must be a single value');
  }

  /** Reads text through `parse`, which may throw a `UserError` that holds a predicate. */
  parsed<T>(parse: (text: string) => T): T | undefined {
    const text = this.text();
    try {
      return text === undefined ? undefined : parse(text);
    } catch (error) {
      if (error instanceof UserError) return this.refuse(error.message);
      throw error;
    }
  }

  checked(problemOf: (text: string) => string | null): string | undefined {
    return this.parsed((text) => {
      const problem = problemOf(text);
      return problem === null ? text : this.refuse(problem);
    });
  }

  boolean(): boolean | undefined {
    return this.parsed((text) => parseBoolean(text) ?? this.refuse('must be `true` or `false`'));
  }

  count(): number | undefined {
    return this.parsed((text) =>
      /^\d{1,6}$/.test(text) ? Number(text) : this.refuse('must be a whole number, 0 or more'),
    );
  }

  oneOf<const T extends string>(choices: readonly T[]): T | undefined {
    return this.parsed(
      (text) =>
        choices.find((choice) => choice === text) ??
        this.refuse(
          `must be one of ${inlineCodeList(choices)}. ${didYouMean(text, choices, '')}`.trim(),
        ),
    );
  }

  list<T>(read: (item: YamlValue) => T | undefined): T[] | undefined {
    if (this.node === null) return undefined;
    if (!isSeq(this.node)) return this.refuse('must be a list, such as `[a, b]`');
    return this.node.items.flatMap((node, index) => {
      const item = new YamlValue(
        this.file,
        node,
        `${this.path}[${index}]`,
        this.file.placeOf(node),
      );
      const value = item.shape === 'absent' ? item.refuse('is empty. Remove it') : read(item);
      return value === undefined ? [] : [value];
    });
  }

  /** A map whose keys are the user's to choose. */
  entries(): Map<string, YamlValue> {
    if (isMap(this.node)) return this.entriesOf(this.node, 0);
    if (this.node !== null) this.refuse('must be a map of `key: value` lines');
    return new Map();
  }

  /** A map with fixed keys. Returns the look-up, which also answers for absent ones. */
  fields<Key extends string>(
    known: readonly Key[],
    unimplemented?: UnimplementedTable,
  ): (key: Key) => YamlValue {
    const entries = this.entries();
    for (const [key, value] of entries) {
      if (known.some((name) => name === key)) continue;
      const entry = unimplemented?.get(key);
      if (entry) {
        const found = { where: value.where, name: value.label, value: value.summary() };
        reportUnimplemented(this.file.problems, found, entry);
      } else {
        const candidates = [...known, ...(unimplemented?.keys() ?? [])];
        const remedy = didYouMean(key, candidates, `The keys here are ${inlineCodeList(known)}.`);
        value.refuse(`is not a known key. ${remedy}`);
      }
    }
    return (key) =>
      entries.get(key) ?? new YamlValue(this.file, null, this.pathTo(key), this.where);
  }

  /** A shallow rendering for comparisons: `a,b` for a list, `key=value` for a map, `` if empty. */
  summary(): string {
    const flat = (value: YamlValue) => (value.shape === 'scalar' ? value.text() : value.shape);
    if (this.shape === 'list') return this.list(flat)?.join(',') ?? '';
    if (this.shape !== 'map') return this.text() ?? '';
    return Array.from(this.entries(), ([key, value]) => `${key}=${flat(value)}`).join(',');
  }

  private pathTo(key: string): string {
    return this.path === '' ? key : `${this.path}.${key}`;
  }

  private entriesOf(map: YAMLMap, depth: number): Map<string, YamlValue> {
    const entries = new Map<string, YamlValue>();
    const merged: unknown[] = [];
    for (const pair of map.items) {
      const where = this.file.placeOf(pair.key);
      const key = new YamlValue(this.file, pair.key, this.pathTo('(key)'), where).text() ?? '';
      const value = new YamlValue(this.file, pair.value, this.pathTo(key), where);
      if (key === '<<') merged.push(isSeq(value.node) ? value.node.items : [value.node]);
      else if (entries.has(key)) value.refuse('appears twice. Remove one');
      else entries.set(key, value);
    }
    for (const item of merged.flat()) {
      const source = this.file.resolve(item);
      if (!isMap(source) || depth >= MAX_MERGE_DEPTH) {
        this.refuse('has a `<<` that does not name another map, as `<<: *anchor` would');
        continue;
      }
      for (const [key, value] of this.entriesOf(source, depth + 1)) {
        if (!entries.has(key)) entries.set(key, value);
      }
    }
    return entries;
  }
}
