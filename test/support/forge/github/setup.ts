import type { Repo, Site } from './model.js';
import { ApiError, type Call, notFound, repoOf } from './routes.js';

interface Hook {
  id: number;
  active: boolean;
  events: string[];
  config: { url: string; insecure_ssl?: string };
}

/** What is set on the settings pages, as the API gives it. Null: the bot may not read that. */
export interface Setup {
  repoHooks: Hook[] | null;
  orgHooks: Hook[] | null;
  /** Of every hook but the App's, newest first. */
  deliveries: object[];
  protection: object | null;
  repo: object;
  app: object;
  installation: object;
  appHook: { url: string } | null;
  /** Sent with every reply. */
  headers: Record<string, string>;
}

const PERMISSIONS = {
  contents: 'write',
  issues: 'write',
  members: 'read',
  metadata: 'read',
  pull_requests: 'write',
  statuses: 'write',
};
const EVENTS = ['issue_comment', 'pull_request', 'pull_request_review', 'push'];
const setups = new WeakMap<Site, Setup>();

/** Puts everything that `changes` leaves out back to how a new site has it. */
export function setUp(site: Site, changes: Partial<Setup> = {}): Setup {
  const setup = {
    repoHooks: null,
    orgHooks: null,
    deliveries: [],
    protection: null,
    repo: {},
    app: {},
    installation: {},
    appHook: null,
    headers: {},
    ...changes,
  };
  setups.set(site, setup);
  return setup;
}

export const setupOf = (site: Site) => setups.get(site) ?? setUp(site);

export const repoSettingsJson = ({ site, user }: Call, repo: Repo) => ({
  archived: false,
  has_issues: true,
  owner: { type: 'Organization' },
  permissions: { admin: false, pull: true, push: repo.access.get(user) === 'write' },
  ...setupOf(site).repo,
});

export const installationSettingsJson = (site: Site) => ({
  app_id: site.app!.id,
  permissions: PERMISSIONS,
  events: EVENTS,
  suspended_at: null,
  ...setupOf(site).installation,
});

function forbidden(): never {
  throw new ApiError(403, 'Resource not accessible by integration');
}

export function setupRoutes(): Record<string, (call: Call) => unknown> {
  const repo = 'GET /repos/:owner/:repo';
  return {
    'GET /user': ({ user }) => ({ id: 1, login: user }),
    [`${repo}/hooks`]: ({ site }) => setupOf(site).repoHooks ?? notFound(),
    [`${repo}/hooks/:id/deliveries`]: ({ site }) => setupOf(site).deliveries,
    'GET /orgs/:org/hooks': ({ site }) => setupOf(site).orgHooks ?? notFound(),
    'GET /orgs/:org/hooks/:id/deliveries': ({ site }) => setupOf(site).deliveries,
    [`${repo}/branches/:branch/protection`]: ({ site }) => setupOf(site).protection ?? forbidden(),
    [`${repo}/commits/:ref/statuses`]: (call) => repoOf(call) && [],
    [`${repo}/commits/:ref/check-runs`]: () => ({ total_count: 0, check_runs: [] }),
    [`${repo}/actions/workflows`]: () => ({ total_count: 0, workflows: [] }),
  };
}

export function appSetupRoutes(): Record<string, (call: Call) => unknown> {
  return {
    'GET /app': ({ site }) => ({
      id: site.app!.id,
      permissions: PERMISSIONS,
      ...setupOf(site).app,
    }),
    'GET /app/hook/config': ({ site }) => setupOf(site).appHook ?? notFound(),
  };
}
