import type { ForgeSettings } from '#config/settings';
import { sameUser } from '#core/same-user';
import type { AccessFacts, AccountFacts, Grant, Grants } from '#forge/inspector';
import { DAY_MS, failure, listed, ok, shownTime, unchecked, warning } from '../finding.js';
import type { Verdict } from '../finding.js';

const EXPIRY_WARNING_MS = 30 * DAY_MS;

const describe = (grants: Grant[]) =>
  listed(grants.map(({ name, purpose }) => `${name} (for ${purpose})`));

function judgeGrants({ grants, howToGrant }: Grants): Verdict[] {
  const those = (held: boolean | null) => grants.filter((grant) => grant.held === held);
  const needed = those(false).filter(({ isOptional }) => !isOptional);
  const wanted = those(false).filter(({ isOptional }) => isOptional);
  const about = (some: Grant[], verdict: Verdict) => (some.length > 0 ? [verdict] : []);
  return [
    ...about(needed, failure(`The bot lacks ${describe(needed)}.`, howToGrant)),
    ...about(wanted, warning(`The bot lacks ${describe(wanted)}.`, howToGrant)),
    ...about(
      those(null),
      unchecked(
        `The forge does not tell whether the bot has ${describe(those(null))}.`,
        "Compare the token's settings with docs/forges.",
      ),
    ),
    ...about(those(true), ok(`The bot has ${listed(those(true).map(({ name }) => name))}.`)),
  ];
}

function judgeExpiry(expiresAt: AccountFacts['expiresAt'], now: number): Verdict {
  if (expiresAt === 'never') return ok('The credential is accepted, and has no expiry date.');
  if (expiresAt === 'unknown') return unchecked('The forge does not tell when the token expires.');
  const remedy = 'Make a new token, and restart the server with it.';
  if (expiresAt <= now) return failure(`The token expired on ${shownTime(expiresAt)}.`, remedy);
  const message = `The token expires on ${shownTime(expiresAt)}.`;
  return expiresAt - now < EXPIRY_WARNING_MS ? warning(message, remedy) : ok(message);
}

function judgeLogin(login: string | null, user: string): Verdict[] {
  if (login === null) return [unchecked(`The forge does not tell whether the token is ${user}'s.`)];
  if (sameUser(login, user)) return [];
  return [
    failure(
      `The token belongs to ${login}, but the bot's user is given as ${user}. Comments that start with @${login} are not taken as commands.`,
      `Give ${login} as the forge's user, or use a token of ${user}.`,
    ),
  ];
}

export function judgeAccount(
  facts: AccountFacts,
  { user, app }: Pick<ForgeSettings, 'user' | 'app'>,
  now: number,
): Verdict[] {
  return [
    ...(app ? [] : judgeLogin(facts.login, user)),
    ...judgeGrants(facts),
    judgeExpiry(facts.expiresAt, now),
  ];
}

export function judgeAccess(facts: AccessFacts): Verdict[] {
  const remedy = 'Unarchive it, or take it off --repo-allowlist.';
  return facts.isArchived ? [failure('The repository is archived.', remedy)] : judgeGrants(facts);
}
