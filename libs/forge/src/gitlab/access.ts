import pLimit from 'p-limit';
import { z } from 'zod';
import { sameUser } from '#core/same-user';
import { unseenTeam, whenRefused } from '../common/failures.js';
import { checkName } from '../common/names.js';
import { positiveId, withId } from '../common/replies.js';
import type { RepoAccess } from '../forge-users.js';
import { ALL_PAGES, type GitlabClient } from './client.js';
import { checkProject, topGroupOf } from './names.js';
import { userReply } from './replies.js';

const REPORTER = 20;
const DEVELOPER = 30;
const GROUPS_AT_ONCE = 4;

/** The level of a blocked user, or of one who waits for a seat, is worth nothing. */
const levelReply = z
  .object({
    access_level: z.number(),
    state: z.string(),
    membership_state: z.string().default('active'),
  })
  .transform((member) =>
    member.state === 'active' && member.membership_state === 'active' ? member.access_level : 0,
  );

async function findUserId(client: GitlabClient, username: string): Promise<number | null> {
  const users = await client.call('a user', z.array(userReply), (api) =>
    api.users.all({ username: checkName(username) }),
  );
  return users.find((user) => sameUser(user.username, username))?.id ?? null;
}

/** Counts roles that come from a group. */
export async function memberAccess(
  client: GitlabClient,
  repo: string,
  id: number,
): Promise<RepoAccess> {
  const level = await client
    .call('a member', levelReply, (api) =>
      api.members.show(checkProject(repo), id, { includeInherited: true }),
    )
    .catch(whenRefused([404], 0));
  if (level >= DEVELOPER) return 'write';
  return level >= REPORTER ? 'read' : 'none';
}

export async function accessOf(
  client: GitlabClient,
  repo: string,
  user: string,
): Promise<RepoAccess> {
  const id = await findUserId(client, user);
  return id === null ? 'none' : memberAccess(client, repo, id);
}

/** A team is a group within the repository's top-level group. Its path may leave that group out. */
export async function isTeamMember(client: GitlabClient, repo: string, team: string, user: string) {
  const top = topGroupOf(repo);
  const isFullPath = `${team}/`.toLowerCase().startsWith(`${top.toLowerCase()}/`);
  const path = isFullPath ? team : `${top}/${team}`;
  const group = await client
    .call('a group', withId, (api) => api.groups.show(path, { withProjects: false }))
    .catch(whenRefused([403, 404], null));
  if (!group) throw unseenTeam(top, path.slice(top.length + 1));
  const id = await findUserId(client, user);
  return id !== null && isDirectMember(client, group.id, id);
}

/** The paths are relative to the top-level group. */
export async function listTeamsOf(client: GitlabClient, repo: string, user: string) {
  const top = topGroupOf(repo);
  const id = await findUserId(client, user);
  if (id === null) return [];
  const groups = await client
    .call('groups', z.array(z.object({ id: positiveId, full_path: z.string() })), (api) =>
      api.groups.allDescendantGroups(top, { ...ALL_PAGES, allAvailable: true }),
    )
    // The project belongs to a user.
    .catch(whenRefused([404], []));
  const memberships = await pLimit(GROUPS_AT_ONCE).map(groups, (group) =>
    isDirectMember(client, group.id, id),
  );
  return groups
    .filter((_group, index) => memberships[index])
    .map(({ full_path }) => full_path.slice(top.length + 1));
}

/** With inherited members, everyone in the top-level group would be in every team. */
async function isDirectMember(client: GitlabClient, groupId: number, userId: number) {
  const level = await client
    .call('a member', levelReply, (api) => api.groupMembers.show(groupId, userId))
    .catch(whenRefused([404], 0));
  return level > 0;
}
