import { entriesFor, resolvePossiblePolicies } from '#config/resolve';
import type { RepoEntry, ServerSettings } from '#config/settings';
import type { Needs } from '#forge/inspector';

/** Every team that the gate may ask the forge about, for this repository. */
export function teamsOf({ repoConfig, http }: ServerSettings, repoId: string): string[] {
  const rules = entriesFor(repoConfig, repoId).flatMap((entry) => entry.rules);
  const policies = resolvePossiblePolicies(repoConfig, repoId);
  const owners = policies ? [policies.defaultRule, ...policies.sets.map(({ rule }) => rule)] : [];
  const grants = http.teamAllowlists.get(repoId.slice(0, repoId.indexOf('/'))) ?? [];
  const teams = [
    ...rules.flatMap(({ approvals }) => approvals.teams ?? []),
    ...owners.flatMap((rule) => rule.teams),
    ...grants.map(({ team }) => team).filter((team) => team !== '*'),
  ];
  return [...new Map(teams.map((team) => [team.toLowerCase(), team])).values()];
}

function asksForMergeable(entry: RepoEntry): boolean {
  const lists = [entry.planRequirements, entry.applyRequirements, entry.importRequirements];
  return lists.some((list) => list?.includes('mergeable'));
}

/** What a repository's own file may turn on is not known here. */
export function needsOf(settings: ServerSettings, repoIds: string[]): Needs {
  const { repoConfig, conversation } = settings;
  const entries = repoIds.flatMap((id) => entriesFor(repoConfig, id));
  return {
    teams:
      repoConfig.teamAuthz !== undefined || repoIds.some((id) => teamsOf(settings, id).length > 0),
    automerge: conversation.automerge,
    mergeable: entries.some(asksForMergeable),
    reactions: conversation.reaction !== null,
    issues: entries.some(({ rules }) => rules.some(({ drift }) => drift?.issue)),
  };
}
