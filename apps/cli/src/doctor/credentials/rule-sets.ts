import type { Glob } from '#config/glob';
import { entriesFor } from '#config/resolve';
import type { RepoEntry, Rule, ServerRepoConfig } from '#config/settings';
import { DEFAULT_WORKSPACE } from '#core/project';

/** Rules that some project would get together, in order. */
export interface RuleSet {
  label: string;
  rules: Rule[];
}

/** Stands for whatever a wildcard matches, and is unlikely to be named by another rule. */
const ANY = '~';
/** Matching cannot be interrupted, and the pairs grow with the square of the rules. */
const MOST_OVERLAPS = 5000;
const SOME_IDS = ['a.example/b/c', 'x.test/y/z/w'];

function hasCredentials({ credentials: { plan, apply } }: Rule): boolean {
  return [plan, apply].some(({ env, identities }) => identities || Object.keys(env).length > 0);
}

function expand(pattern: string): string[] {
  const group = /(?<!\\)\{([^{}]*)\}/.exec(pattern);
  if (!group) return [pattern];
  return (group[1] ?? '').split(',').flatMap((one) => expand(pattern.replace(group[0], () => one)));
}

const fill = (pattern: string) =>
  pattern
    .replace(/\[[!^][^\]]*\]/g, ANY)
    .replace(/\[\\?(.)[^\]]*\]/g, '$1')
    .replace(/\*+|\?/g, ANY)
    .replace(/\\(.)/g, '$1');

/** Paths that both patterns may match: one inside the other's `**`, or segment by segment. */
function overlaps(a: string, b: string): string[] {
  const theirs = b.split('/');
  const merged = a.split('/').map((part, at) => {
    const other = theirs[at] ?? part;
    return part.includes('*') ? part.replace(/\*+/, () => other.replace(/^\*+(?=.)/, '')) : part;
  });
  const withEnds = a.replace(/\/?\*\*$/, '');
  return [merged.join('/'), `${withEnds}/${b}`, `${withEnds}/${b.replace(/^\*\*?\//, '')}`];
}

/** Names to try the globs on. They are guesses; only the globs' own matching counts. */
function samplesOf(globs: Glob[]): string[] {
  const patterns = [...new Set(globs.flatMap(({ source }) => expand(source)))];
  const open = patterns.filter((pattern) => pattern.includes('*'));
  const floating = open.filter((pattern) => pattern.startsWith('*'));
  const pairs = open
    .flatMap((a) => floating.flatMap((b) => overlaps(a, b)))
    .slice(0, MOST_OVERLAPS);
  const shortest = open.map((pattern) => pattern.replaceAll('**', ''));
  return [...new Set([...patterns, ...shortest, ...pairs].map(fill))];
}

function combine(entries: RepoEntry[]): Rule[][] {
  const rules = entries.flatMap((entry) => entry.rules).filter(hasCredentials);
  const workspaces = [DEFAULT_WORKSPACE, ...samplesOf(rules.flatMap((one) => one.workspace ?? []))];
  return samplesOf(rules.map(({ dir }) => dir)).flatMap((dir) => {
    const here = rules.filter((rule) => rule.dir.matches(dir));
    return workspaces.map((name) => here.filter((rule) => rule.workspace?.matches(name) ?? true));
  });
}

/** The entries of each known repository, and of one that only a pattern stands for. */
function entryLists(config: ServerRepoConfig, repoIds: string[]): RepoEntry[][] {
  const exact = config.repos.flatMap(({ id }) => (typeof id === 'string' ? id : []));
  const known = [...repoIds, ...exact].map((id) => entriesFor(config, id));
  const isForAll = ({ id }: RepoEntry) =>
    typeof id !== 'string' && SOME_IDS.every((one) => id.test(one));
  const unmatched = config.repos.filter((entry) => !known.some((list) => list.includes(entry)));
  return [
    ...known,
    ...unmatched.map((entry) => config.repos.filter((one) => one === entry || isForAll(one))),
  ];
}

export function ruleLabels(config: ServerRepoConfig): Map<Rule, string> {
  return new Map(
    config.repos.flatMap(({ rules }, entry) =>
      rules.map((rule, index) => {
        const scope = [rule.dir.source, rule.workspace?.source].filter(Boolean).join(', ');
        return [rule, `repos[${entry}].rules[${index}] (${scope})`] as const;
      }),
    ),
  );
}

export function findRuleSets(config: ServerRepoConfig, repoIds: string[]): RuleSet[] {
  const labels = ruleLabels(config);
  const keyOf = (list: RepoEntry[]) => list.map((entry) => config.repos.indexOf(entry)).join();
  const lists = new Map(entryLists(config, repoIds).map((list) => [keyOf(list), list]));
  const sets = [...lists.values()]
    .flatMap(combine)
    .filter((rules) => rules.length > 0)
    .map((rules) => ({ label: rules.map((rule) => labels.get(rule)).join(' + '), rules }));
  return [...new Map(sets.map((set) => [set.label, set])).values()];
}
