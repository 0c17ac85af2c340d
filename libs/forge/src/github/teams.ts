import { z } from 'zod';
import { UnavailableError } from '#core/errors';
import { ForgeRefusedError } from '../forge.js';
import { apiUrlOf, type GithubClient } from './client.js';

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

const teamsReply = z.object({
  data: z.object({ organization: z.object({ teams: teamsPage }).nullable() }).nullish(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).default([]),
});

export async function listTeamsOf(
  client: GithubClient,
  baseUrl: string,
  variables: { org: string; user: string },
): Promise<string[]> {
  const route = `POST ${apiUrlOf(baseUrl).replace(/\/v3$/, '')}/graphql`;
  const slugs: string[] = [];
  for (let after: string | null = null; ; ) {
    const params = { query: QUERY, variables: { ...variables, after } };
    const { data, errors }: z.output<typeof teamsReply> = await client.call(route, params, teamsReply);
    // The owner is a person, who has no teams.
    if (data?.organization === null && errors[0]?.type === 'NOT_FOUND') return [];
    if (errors.length > 0 || !data?.organization) {
      const message = `Cannot list the teams of ${variables.org}. ${errors[0]?.message ?? ''}`;
      if (errors[0]?.type === 'RATE_LIMITED') throw new UnavailableError(message);
      throw new ForgeRefusedError(message, 403);
    }
    const { nodes, pageInfo } = data.organization.teams;
    slugs.push(...nodes.map(({ slug }) => slug));
    if (!pageInfo.hasNextPage || pageInfo.endCursor === null) return slugs;
    after = pageInfo.endCursor;
  }
}
