import { z } from 'zod';
import type { GithubClient } from './client.js';

// The REST API would take a request for each team of the organisation.
const QUERY = `query($org: String!, $user: String!, $after: String) {
  organization(login: $org) {
    teams(first: 100, after: $after, userLogins: [$user]) {
      nodes { slug }
      pageInfo { hasNextPage endCursor }
    }
  }
}`;

const teamsPage = z.object({
  nodes: z.array(z.object({ slug: z.string() })),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
});

const teamsReply = z.object({ organization: z.object({ teams: teamsPage }) });

export async function listTeamsOf(
  client: GithubClient,
  asked: { org: string; user: string; after?: string },
): Promise<string[]> {
  const { nodes, pageInfo } = (await client.graphql(QUERY, asked, teamsReply)).organization.teams;
  const slugs = nodes.map(({ slug }) => slug);
  if (!pageInfo.hasNextPage || pageInfo.endCursor === null) return slugs;
  return [...slugs, ...(await listTeamsOf(client, { ...asked, after: pageInfo.endCursor }))];
}
