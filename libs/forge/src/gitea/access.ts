import { z } from 'zod';
import { sameUser } from '#core/same-user';
import { unseenTeam, whenRefused } from '../common/failures.js';
import { splitRepo } from '../common/names.js';
import { login, withId } from '../common/replies.js';
import { type GiteaClient, listOf, pathOf, repoPath } from './client.js';
import { type TeamReply, teamReply } from './replies.js';

const WRITING = new Set(['write', 'admin', 'owner']);
const NOT_AN_ORGANIZATION = 405;

/**
 * Gitea tells only admins what another user may do, and leaves teams out even then. But any
 * collaborator can list the assignees, who are the writers plus the members of teams that may
 * read pulls. So an assignee is a writer, unless a team that cannot write may be the reason.
 */
export async function canWrite(
  client: GiteaClient,
  repo: string,
  user: string,
): Promise<boolean | null> {
  const assignees = await client.get(repoPath(repo, 'assignees'), listOf(login));
  if (!assignees.some((name) => sameUser(name, user))) return false;

  const teams = await client
    .get(repoPath(repo, 'teams'), listOf(teamReply))
    .catch(whenRefused([NOT_AN_ORGANIZATION], 'no-teams'))
    .catch(whenRefused([403, 404], []));
  if (teams === 'no-teams') return true;
  if (await teamsShowWriter(client, teams, user)) return true;

  const direct = await client
    .get(repoPath(repo, 'collaborators', user, 'permission'), z.object({ permission: z.string() }))
    .catch(whenRefused([403, 404], null));
  return direct && WRITING.has(direct.permission) ? true : null;
}

async function teamsShowWriter(client: GiteaClient, teams: readonly TeamReply[], assignee: string) {
  const memberships = (some: TeamReply[]) =>
    Promise.all(some.map((team) => isMember(client, team, assignee)));

  // Every repository has the owners' team, so a list without it has been filtered.
  const isWholeList = teams.some(({ permission }) => permission === 'owner');
  const inReadingTeams = await memberships(teams.filter((team) => !writesCode(team)));
  if (isWholeList && inReadingTeams.every((member) => member === false)) return true;
  return (await memberships(teams.filter(writesCode))).includes(true);
}

function writesCode(team: TeamReply): boolean {
  return WRITING.has(team.units_map?.['repo.code'] ?? 'none');
}

export async function isTeamMember(
  client: GiteaClient,
  repo: string,
  teamName: string,
  user: string,
): Promise<boolean> {
  const { owner } = splitRepo(repo);
  const teams = await client
    .getPages(pathOf('orgs', owner, 'teams'), listOf(teamReply))
    .catch(whenRefused([403, 404], []));
  const team = teams.find(({ name }) => name.toLowerCase() === teamName.toLowerCase());
  const member = team ? await isMember(client, team, user) : null;
  if (member === null) throw unseenTeam(owner, teamName);
  return member;
}

export async function listTeamsOf(
  client: GiteaClient,
  repo: string,
  user: string,
): Promise<string[]> {
  const path = pathOf('orgs', splitRepo(repo).owner, 'teams');
  const names: string[] = [];
  for (const team of await client.getPages(path, listOf(teamReply))) {
    if (await isMember(client, team, user)) names.push(team.name);
  }
  return names;
}

/** Null if the bot cannot see into the team. */
async function isMember(
  client: GiteaClient,
  team: TeamReply,
  user: string,
): Promise<boolean | null> {
  // To a bot outside the organisation, a member gives the same 404 as anyone else.
  const seen = await client
    .get(pathOf('teams', team.id), withId)
    .catch(whenRefused([403, 404], null));
  if (!seen) return null;
  return client
    .get(pathOf('teams', team.id, 'members', user), withId)
    .then(() => true, whenRefused([404], false));
}
