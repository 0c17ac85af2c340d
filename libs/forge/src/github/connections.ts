import { z } from 'zod';
import type { GithubClient, Params } from './client.js';

interface Connection<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** One page of a GraphQL list. */
export function connection<T>(node: z.ZodType<T>): z.ZodType<Connection<T>> {
  return z.object({
    nodes: z.array(node),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  });
}

/** The query takes the cursor as `$after`. */
export async function readAllNodes<T>(
  client: GithubClient,
  query: string,
  variables: Params,
  schema: z.ZodType<Connection<T> | null>,
): Promise<T[]> {
  const page = await client.graphql(query, variables, schema);
  if (!page?.pageInfo.hasNextPage) return page?.nodes ?? [];
  const next = { ...variables, after: page.pageInfo.endCursor };
  return [...page.nodes, ...(await readAllNodes(client, query, next, schema))];
}
