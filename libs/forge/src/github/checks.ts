import { z } from 'zod';
import type { GithubClient } from './client.js';
import { connection, readAllNodes } from './connections.js';

/** A commit status, or the latest run of a check. */
export interface Check {
  name: string;
  passed: boolean;
  /** GitHub's own word. It has none on a required check that has not reported yet. */
  isRequired: boolean;
  /** Null for a commit status, of which GitHub does not name the App. */
  appId: number | null;
  workflow: { path: string; repo: string; passed: boolean } | null;
}

const PASSING = new Set<string | null>(['SUCCESS', 'NEUTRAL', 'SKIPPED']);

const QUERY = `query ($owner: String!, $repo: String!, $number: Int!, $sha: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $repo) { object(oid: $sha) { ... on Commit { statusCheckRollup {
    contexts(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        ... on StatusContext { context state isRequired(pullRequestNumber: $number) }
        ... on CheckRun {
          databaseId name conclusion isRequired(pullRequestNumber: $number)
          checkSuite {
            conclusion
            app { databaseId }
            workflowRun { event workflow { databaseId } file { path repositoryName } }
          }
        }
      }
    }
  } } } }
}`;

const withDatabaseId = z.object({ databaseId: z.number() });
const status = z.object({ context: z.string(), state: z.string(), isRequired: z.boolean() });
const checkRun = withDatabaseId.extend({
  name: z.string(),
  conclusion: z.string().nullable(),
  isRequired: z.boolean(),
  checkSuite: z.object({
    conclusion: z.string().nullable(),
    app: withDatabaseId.nullable(),
    workflowRun: z
      .object({
        event: z.string(),
        workflow: withDatabaseId,
        file: z.object({ path: z.string(), repositoryName: z.string() }).nullable(),
      })
      .nullable(),
  }),
});

const rollup = z.object({ contexts: connection(z.union([status, checkRun])) }).nullable();
const reply = z
  .object({ repository: z.object({ object: z.object({ statusCheckRollup: rollup }) }) })
  .transform(({ repository }) => repository.object.statusCheckRollup?.contexts ?? null);

export async function listChecks(
  client: GithubClient,
  asked: { owner: string; repo: string; number: number; sha: string },
): Promise<Check[]> {
  const nodes = await readAllNodes(client, QUERY, asked, reply);
  const statuses = nodes.filter((node) => 'context' in node).map(fromStatus);
  return [...statuses, ...latestRuns(nodes.filter((node) => 'name' in node)).map(fromRun)];
}

/** Jobs of one name in different workflows are different checks. */
function latestRuns(runs: z.output<typeof checkRun>[]) {
  const keyed = runs
    .toSorted((a, b) => a.databaseId - b.databaseId)
    .map((run) => {
      const { app, workflowRun } = run.checkSuite;
      const key = JSON.stringify([run.name, app, workflowRun?.workflow, workflowRun?.event]);
      return [key, run] as const;
    });
  return [...new Map(keyed).values()];
}

function fromStatus({ context, state, isRequired }: z.output<typeof status>): Check {
  return { name: context, passed: state === 'SUCCESS', isRequired, appId: null, workflow: null };
}

function fromRun({ name, conclusion, isRequired, checkSuite }: z.output<typeof checkRun>): Check {
  const file = checkSuite.workflowRun?.file;
  const suitePassed = PASSING.has(checkSuite.conclusion);
  return {
    name,
    passed: PASSING.has(conclusion),
    isRequired,
    appId: checkSuite.app?.databaseId ?? null,
    workflow: file ? { path: file.path, repo: file.repositoryName, passed: suitePassed } : null,
  };
}
