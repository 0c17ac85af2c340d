import { isTree } from '#core/json';
import type { FrozenSecret } from '#core/plan-review';
import type { PlanJson } from './plan-json.js';
import { passwordsInUrls } from './secret-names.js';

// Narrower than the names that are redacted: `key` and `key_name` would warn on every plan.
const CREDENTIAL_NAME =
  /token|secret|passw|passphrase|credentials|jwt|(?:api|access|private)_?key/i;
const NAMES_ONE = /_(?:arn|ids?|names?|file|path|url|ttl|length|version|manager)$/i;
const SHORTEST_CREDENTIAL = 8;

export interface FrozenFacts {
  plan: PlanJson;
  /** The backend's settings as `init` recorded them, which leaves out those from the environment. */
  backendConfig: unknown;
  /** The secrets that the run was given. */
  credentials: string[];
  /** Variables that were set from outside the repository's files. */
  givenVariables: string[];
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value === '' ? [] : [value];
  return isTree(value) ? Object.values(value).flatMap(textsIn) : [];
}

function settingsIn(value: unknown, path: string): [string, unknown][] {
  if (!isTree(value)) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) =>
    settingsIn(inner, path === '' ? key : `${path}.${key}`),
  );
}

/** Credentials that the engine saved in the plan, so that its apply uses them again. */
export function findFrozenSecrets(facts: FrozenFacts): FrozenSecret[] {
  const credentials = facts.credentials.filter(({ length }) => length >= SHORTEST_CREDENTIAL);
  const holdsKnown = (value: unknown) =>
    textsIn(value).some((text) => credentials.some((known) => text.includes(known)));
  const seemsOne = (name: string, value: unknown) =>
    textsIn(value).some(
      (text) =>
        passwordsInUrls(text).length > 0 ||
        (CREDENTIAL_NAME.test(name) && !NAMES_ONE.test(name) && !/^(?:true|false)$/.test(text)),
    );
  const declared = facts.plan.configuration.root_module?.variables ?? {};
  const variables = Object.entries(facts.plan.variables).filter(
    ([name, { value }]) =>
      !declared[name]?.ephemeral &&
      (holdsKnown(value) || (facts.givenVariables.includes(name) && seemsOne(name, value))),
  );
  const settings = settingsIn(facts.backendConfig, '').filter(
    ([name, value]) => holdsKnown(value) || seemsOne(name, value),
  );
  return [
    ...settings.map(([name]) => ({ via: 'backend' as const, name })),
    ...variables.map(([name]) => ({ via: 'variable' as const, name })),
  ];
}
