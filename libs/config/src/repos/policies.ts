import { isAbsolute } from 'node:path';
import { UserError } from '#core/errors';
import type { PolicyRule, PolicySet } from '#core/policy';
import { compileProgram } from '../pattern.js';
import type { ServerPolicies } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';

const RULE_KEYS = [
  'owners',
  'approve_count',
  'sticky_policy_approvals',
  'policy_item_regex',
] as const;

type RuleField = (key: (typeof RULE_KEYS)[number]) => YamlValue;
type RuleKeys = ReturnType<typeof readRuleKeys>;

function parseItemFinder(text: string): (output: string) => string[] {
  const program = compileProgram(text);
  return (output) => {
    const items: string[] = [];
    const matcher = program.matcher(output);
    while (matcher.find()) items.push(matcher.group() ?? '');
    return items.filter((item) => item !== '');
  };
}

function readRuleKeys(field: RuleField) {
  const owners = field('owners').fields(['users', 'teams']);
  const approveCount = field('approve_count').count();
  if (approveCount === 0) field('approve_count').refuse('must be 1 or more');
  return {
    users: owners('users').list((user) => user.text()) ?? [],
    teams: owners('teams').list((team) => team.text()) ?? [],
    approveCount,
    sticky: field('sticky_policy_approvals').boolean(),
    findItems: field('policy_item_regex').parsed(parseItemFinder),
  };
}

/** Owners add up; of the other keys, a set's own wins. */
function mergeRule(top: RuleKeys, own: Partial<RuleKeys>, preventSelfApprove: boolean): PolicyRule {
  const findItems = own.findItems ?? top.findItems ?? ((output: string) => [output]);
  return {
    users: [...new Set([...top.users, ...(own.users ?? [])])],
    teams: [...new Set([...top.teams, ...(own.teams ?? [])])],
    approveCount: own.approveCount ?? top.approveCount ?? 1,
    preventSelfApprove,
    stickyItems: (own.sticky ?? top.sticky) ? findItems : null,
  };
}

/** It becomes a directory's name, in a path that conftest splits at commas and colons. */
function setNameProblem(name: string): string | null {
  return /^\w[\w .-]{0,99}$/.test(name)
    ? null
    : 'must be up to 100 letters, digits, spaces, `.`, `-` and `_`, starting with a letter or digit';
}

function readSet(value: YamlValue, top: RuleKeys, taken: Set<string>): PolicySet | undefined {
  const field = value.fields(['name', 'path', 'source', 'prevent_self_approve', ...RULE_KEYS]);
  const name = field('name').required('name: security').checked(setNameProblem);
  field('source').checked((source) =>
    source === 'local' ? null : "must be `local`. Copy the policies to the server's machine",
  );
  const path = field('path').checked((text) =>
    isAbsolute(text) ? null : 'must be an absolute path: policies never come from the pull',
  );
  const preventSelfApprove = field('prevent_self_approve').boolean() ?? false;
  const rule = mergeRule(top, readRuleKeys(field), preventSelfApprove);
  if (name === undefined) return undefined;
  if (taken.has(name)) return field('name').refuse('is the name of an earlier set. Rename one');
  taken.add(name);
  return { name, path: path ?? null, rule };
}

function parseVersion(text: string): string {
  const [, version] = /^v?(\d+\.\d+\.\d+\S*)$/.exec(text) ?? [];
  if (version === undefined) throw new UserError('must be a full version, such as `0.62.0`');
  return version;
}

export function readPolicies(value: YamlValue): ServerPolicies {
  const field = value.fields(['conftest_version', 'policy_sets', ...RULE_KEYS]);
  const top = readRuleKeys(field);
  const taken = new Set<string>();
  return {
    conftestVersion: field('conftest_version').parsed(parseVersion) ?? null,
    sets: field('policy_sets').list((set) => readSet(set, top, taken)) ?? [],
    defaultRule: mergeRule(top, {}, false),
  };
}
