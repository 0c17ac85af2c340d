import { z } from 'zod';
import type { GithubClient } from './client.js';
import { connection, readAllNodes } from './connections.js';

// The REST API would take a request for each team of the organisation.
const QUERY = `query($org: String!, $user: String!, $after: String) {
  organization(login: $org) {
    teams(first: 100, after: $after, userLogins: [$user]) {
      nodes { slug }
      pageInfo { hasNextPage endCursor }
    }
  }
}`;

const teamsReply = z
  .object({ organization: z.object({ teams: connection(z.object({ slug: z.string() })) }) })
  .transform(({ organization }) => organization.teams);

export async function listTeamsOf(
  client: GithubClient,
  asked: { org: string; user: string },
): Promise<string[]> {
  return (await readAllNodes(client, QUERY, asked, teamsReply)).map(({ slug }) => slug);
}
