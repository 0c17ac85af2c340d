import { mergeCredentials } from '#config/repos/credentials';
import type { ServerRepoConfig } from '#config/settings';
import type { Phase } from '#core/workflow';
import { failure, listed, ok, unchecked, warning, type Verdict } from '../finding.js';
import { heldBy, toldApartElsewhere, type Held, type Resolve } from './held.js';
import { findRuleSets, ruleLabels, type RuleSet } from './rule-sets.js';

export interface CredentialFacts {
  config: ServerRepoConfig;
  repoIds: string[];
  /** What `--pass-env` gives to both phases. */
  passed: Record<string, string>;
  resolve: Resolve;
}

const SEPARATE = 'Give plans credentials of their own, which can only read.';

const namesOf = (held: Held[]) => listed(held.map(({ name }) => name));

const among = (some: Held[], others: Held[]) =>
  some.filter(({ value }) => value !== null && others.some((other) => other.value === value));

function resolveSet(set: RuleSet, { passed, resolve }: CredentialFacts) {
  const of = (phase: Phase) => mergeCredentials(set.rules.map((rule) => rule.credentials[phase]));
  const [plan, apply] = [heldBy(of('plan'), passed, resolve), heldBy(of('apply'), passed, resolve)];
  return {
    ...set,
    plan,
    apply,
    shared: among(apply, plan),
    alike: toldApartElsewhere(of('plan').identities, of('apply').identities),
    hasOwnToken: of('apply').identities !== undefined,
  };
}

type Resolved = ReturnType<typeof resolveSet>;

/** A token that both need, such as a registry's, may be harmless beside a write credential. */
function judgeShared({ label, apply, shared, hasOwnToken }: Resolved): Verdict[] {
  if (shared.length === 0) return [];
  const message = `${label}: plan and apply have the same ${namesOf(shared)}.`;
  const hasNoOwn = shared.length === apply.length && !hasOwnToken;
  return hasNoOwn || shared.some(({ isCloudLogin }) => isCloudLogin)
    ? [failure(message, SEPARATE)]
    : [warning(message, `Make sure that it can only read. ${SEPARATE}`)];
}

function judgeLeaks(set: Resolved, all: Resolved[]): Verdict[] {
  const own = set.apply.filter((held) => !set.shared.includes(held));
  const other = all.find(({ plan }) => among(own, plan).length > 0);
  if (!other) return [];
  const leaked = among(own, other.plan);
  const message = `${set.label}: apply's ${namesOf(leaked)} is given to the plans of ${other.label}.`;
  return [(leaked.some(({ isCloudLogin }) => isCloudLogin) ? failure : warning)(message, SEPARATE)];
}

function judgeSet(set: Resolved, all: Resolved[]): Verdict[] {
  const { label, plan, apply, alike, hasOwnToken } = set;
  const verdicts = [...judgeShared(set), ...judgeLeaks(set, all)];
  const unseen = [...plan, ...apply].filter(({ value }) => value === null);
  if (unseen.length > 0) {
    verdicts.push(unchecked(`${label}: the values of ${namesOf(unseen)} cannot be compared here.`));
  }
  if (alike.length > 0) {
    const reason = `${label}: the ${listed(alike)} tokens of plan and apply differ only in their claims.`;
    verdicts.push(unchecked(reason, 'Make sure that the service grants writes by the phase.'));
  }
  if (apply.length === 0 && !hasOwnToken && plan.length > 0) {
    const message = `${label}: plan has ${namesOf(plan)}, and apply has no credentials.`;
    verdicts.push(warning(message, 'Add `credentials.apply`. An apply inherits nothing.'));
  }
  if (verdicts.length > 0) return verdicts;
  return apply.length > 0 || hasOwnToken
    ? [ok(`${label}: no plan has the credentials of the apply.`)]
    : [unchecked(`${label}: none of the variables looks like a credential.`)];
}

/** A rule whose fault others cover up for, until one of them is changed. */
function judgeCoveredRules(facts: CredentialFacts, sets: Resolved[]): Verdict[] {
  return [...ruleLabels(facts.config)].flatMap(([rule, label]) => {
    const reported = sets.filter(({ rules }) => rules.includes(rule)).flatMap((set) => set.shared);
    const shared = resolveSet({ label, rules: [rule] }, { ...facts, passed: {} }).shared.filter(
      (held) => among([held], reported).length === 0,
    );
    const message = `${label} gives plan and apply the same ${namesOf(shared)}. Only a later rule keeps them apart.`;
    return shared.length > 0 ? [warning(message, SEPARATE)] : [];
  });
}

/** The verdicts name variables, and never hold a value. */
export function judgeCredentials(facts: CredentialFacts): Verdict[] {
  const sets = findRuleSets(facts.config, facts.repoIds).map((set) => resolveSet(set, facts));
  const verdicts = [
    ...sets.flatMap((set) => judgeSet(set, sets)),
    ...judgeCoveredRules(facts, sets),
  ];
  if (sets.length > 0) return verdicts;
  const passedAlone = judgeShared(resolveSet({ label: '--pass-env', rules: [] }, facts));
  if (passedAlone.length > 0) return [...passedAlone, ...verdicts];
  const remedy = 'Name them under `rules[].credentials` in the repo config.';
  return [warning('No rule gives runs any credentials.', remedy), ...verdicts];
}
