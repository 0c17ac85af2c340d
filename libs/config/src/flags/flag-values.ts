import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { inlineCodeList } from '#core/comment/inline-code';
import { codeOf } from '#core/errors';
import { didYouMean } from '#core/suggest';
import type { Problems } from '../problems.js';
import { reportUnimplemented } from '../unimplemented.js';
import { parseBoolean, YamlValue } from '../yaml/yaml-value.js';
import { COMMAND_LINE } from './flag-arguments.js';
import {
  ENV_PREFIXES,
  type Environment,
  type FlagSource,
  fromCommandLine,
  fromConfigFile,
  fromEnvironment,
  type GivenValue,
} from './flag-sources.js';
import { ALL_FLAGS, type Flag, type FlagName } from './flag-table.js';
import { UNIMPLEMENTED_FLAGS } from './unimplemented-flags.js';

function defaultOf(name: FlagName): string {
  const flag = ALL_FLAGS.find((candidate) => candidate.name === name);
  return flag?.defaultIsProse ? '' : (flag?.defaultText ?? '');
}

/**
 * The flags' values from all sources. A reader that meets a wrong value records a problem and
 * returns something of the right type, so that reading goes on and finds the rest.
 */
export class FlagValues {
  private constructor(
    private readonly sources: FlagSource[],
    private readonly home: string | undefined,
    readonly problems: Problems,
  ) {}

  static async collect(
    given: Record<string, string | boolean>,
    env: Environment,
    problems: Problems,
  ): Promise<FlagValues> {
    const sources = [
      fromCommandLine(given, problems),
      ...ENV_PREFIXES.map((prefix) => fromEnvironment(env, prefix)),
    ];
    const values = new FlagValues(sources, env.HOME, problems);
    const config = await values.file('config');
    if (config) sources.push(fromConfigFile(config.text, config.path, problems));
    return values;
  }

  isGiven(name: FlagName): boolean {
    return this.find(name) !== undefined;
  }

  /** `predicate` continues a sentence whose subject is the flag. */
  refuse(name: FlagName, predicate: string): void {
    this.problems.add(this.find(name)?.where ?? COMMAND_LINE, `\`--${name}\` ${predicate}`);
  }

  warn(name: FlagName, predicate: string): void {
    this.problems.warn(this.find(name)?.where ?? COMMAND_LINE, `\`--${name}\` ${predicate}`);
  }

  reportUnimplemented(): void {
    for (const [name, entry] of UNIMPLEMENTED_FLAGS) {
      const given = this.find(name);
      if (given) reportUnimplemented(this.problems, { ...given, name: `\`--${name}\`` }, entry);
    }
  }

  /** For what variables or a shared file give to a command that does not read it. */
  warnOfAllBut(read: readonly Flag[], why: string): void {
    for (const { name } of ALL_FLAGS) {
      const given = read.some((flag) => flag.name === name) ? undefined : this.find(name);
      if (given) this.problems.warn(given.where, `\`--${name}\` ${why}.`);
    }
  }

  /** Empty if the flag has neither a value nor a default. */
  text(name: FlagName): string {
    return this.find(name)?.value ?? defaultOf(name);
  }

  list(name: FlagName): string[] {
    const items = this.text(name).split(/,(?![^{}]*\})/);
    return items.map((item) => item.trim()).filter((item) => item !== '');
  }

  yaml(name: FlagName): YamlValue | undefined {
    const given = this.find(name);
    return given && (given.yaml ?? YamlValue.parse(given.value, `--${name}`, this.problems));
  }

  boolean(name: FlagName): boolean {
    const value = parseBoolean(this.text(name));
    if (value === undefined) this.refuse(name, 'must be `true` or `false`.');
    return value ?? false;
  }

  /** As in Atlantis, 0 means the default where it can mean nothing else. */
  integer(name: FlagName, min: number, max: number): number {
    const text = min > 0 && this.text(name) === '0' ? defaultOf(name) : this.text(name);
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    this.refuse(name, `must be a whole number from ${min} to ${max}.`);
    return min;
  }

  oneOf<const T extends string>(name: FlagName, choices: readonly [T, ...T[]]): T {
    const text = this.text(name).toLowerCase();
    const value = choices.find((choice) => choice === text);
    if (value === undefined) {
      const remedy = didYouMean(text, choices, '');
      this.refuse(name, `must be one of ${inlineCodeList(choices)}. ${remedy}`.trim());
    }
    return value ?? choices[0];
  }

  /** Without a trailing slash. */
  url(name: FlagName, text = this.text(name)): string {
    const url = URL.canParse(text) ? new URL(text) : null;
    if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) {
      return url.href.replace(/\/+$/, '');
    }
    this.refuse(name, 'must be a URL such as `https://example.com`, with no user name or query.');
    return `https://${name}.invalid`;
  }

  /** One that may hold a password, and so is never shown. Null if it is not given. */
  serviceUrl(name: FlagName, schemes: readonly string[]): string | null {
    const text = this.text(name).trim();
    if (text === '') return null;
    if (!URL.canParse(text) || !schemes.some((scheme) => text.startsWith(`${scheme}://`))) {
      const remedy = 'Percent-encode special characters in the password.';
      this.refuse(name, `must be a URL like \`${schemes[0]}://user:password@host\`. ${remedy}`);
    }
    return text;
  }

  absolute(path: string): string {
    return resolve(path.replace(/^~(?=\/|$)/, () => this.home ?? homedir()));
  }

  path(name: FlagName): string | null {
    return this.text(name) === '' ? null : this.absolute(this.text(name));
  }

  async file(name: FlagName): Promise<{ path: string; text: string } | null> {
    const path = this.path(name);
    if (path === null) return null;
    try {
      return { path, text: await readFile(path, 'utf8') };
    } catch (error) {
      // A token given in place of its file must not reach the log.
      const shown = ['gh-token-file', 'gh-app-key-file', 'ssl-key-file'].includes(name)
        ? 'a file that'
        : `${path}, which`;
      this.refuse(name, `names ${shown} cannot be read (${codeOf(error)}). Check the path.`);
      return null;
    }
  }

  /** As in Atlantis, an empty value counts as not given. */
  private find(name: string): GivenValue | undefined {
    return this.sources.map((source) => source.get(name)).find((given) => given?.value);
  }
}
