// Type-checked by itself, like json.ts.
import { AccessLevel } from '@gitbeaker/core';
import type * as shape from './shapes.js';

/** What is set on the settings pages. Null: the bot may not read that. */
export interface Setup {
  token: shape.Token | null;
  project: shape.Project;
  projectHooks: shape.Hook[] | null;
  groupHooks: shape.Hook[] | null;
  branch: shape.Branch;
  rule: shape.ProtectedBranch | null;
}

const USUAL: Setup = {
  token: { scopes: ['api'], expires_at: '2999-01-01' },
  project: {
    archived: false,
    issues_enabled: true,
    allow_merge_on_skipped_pipeline: false,
    permissions: { project_access: { access_level: 30 } },
  },
  projectHooks: null,
  groupHooks: null,
  branch: {
    protected: true,
    can_push: false,
    developers_can_push: false,
    developers_can_merge: true,
  },
  rule: null,
};

export const GOOD_HOOK: shape.Hook = {
  url: 'https://planlock.example.test/events',
  alert_status: 'executable',
  push_events: true,
  push_events_branch_filter: '',
  note_events: true,
  merge_requests_events: true,
  pipeline_events: true,
  enable_ssl_verification: true,
};

export const STRICT_RULE: shape.ProtectedBranch = {
  allow_force_push: false,
  push_access_levels: [{ access_level: AccessLevel.NO_ACCESS }],
  merge_access_levels: [{ access_level: AccessLevel.DEVELOPER }],
};

export const LOOSE: Partial<Setup> = {
  project: { allow_merge_on_skipped_pipeline: true },
  branch: { developers_can_merge: false },
  rule: {
    allow_force_push: true,
    push_access_levels: [{ access_level: AccessLevel.MAINTAINER }],
    merge_access_levels: [{ access_level: AccessLevel.MAINTAINER }],
  },
};

const setups = new WeakMap<object, Setup>();

/** Puts everything that `changes` leaves out back to how a new site has it. */
export function setUp(site: object, changes: Partial<Setup> = {}): void {
  const project = { ...USUAL.project, ...changes.project };
  const branch = { ...USUAL.branch, ...changes.branch };
  setups.set(site, { ...USUAL, ...changes, project, branch });
}

export const setupOf = (site: object): Setup => setups.get(site) ?? USUAL;
