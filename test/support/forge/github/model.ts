import type { Access, Protection, SeenStatus } from '../driver.js';
import type { App } from './app.js';
import type { MergeQueue } from './merge-queue.js';

export interface Site {
  url: string;
  pageSize: number;
  /** By user. */
  tokens: Map<string, string>;
  /** By `owner/name`. */
  repos: Map<string, Repo>;
  /** Members, by team. */
  teams: Map<string, string[]>;
  app?: App;
  /** If set, it gets every request to the API that succeeds. */
  exchanges?: { method: string; url: URL; input: any; result: any }[];
  nextId(): number;
}

export interface Repo {
  id: number;
  name: string;
  dir: string;
  hasWebhook: boolean;
  access: Map<string, Access>;
  /** Branches and tags by full name, as of the last push. */
  refs: Map<string, string>;
  protections: Map<string, Protection>;
  /** Those of the active rulesets, by branch, as the API gives them. */
  rules: Map<string, { type: string; parameters?: object }[]>;
  /** By commit, then by context. */
  statuses: Map<string, Map<string, SeenStatus>>;
  pulls: Pull[];
  /** By branch. */
  queues?: Map<string, MergeQueue>;
}

export interface Pull {
  repo: Repo;
  number: number;
  author: string;
  state: 'open' | 'closed' | 'merged';
  merge?: { sha: string; base: string; user: string };
  draft: boolean;
  labels: string[];
  headRepo: Repo;
  branch: string;
  headSha: string;
  base: string;
  updatedAt: string;
  comments: Comment[];
  reviews: Review[];
  threads: { isResolved: boolean }[];
  checkRuns: { name: string; conclusion: string | null; file?: object | null }[];
  isSigned: boolean;
  events: { id: number; event: string; actor: string; commitId: string | null }[];
}

export interface Comment {
  id: number;
  author: string;
  body: string;
  createdAt: string;
  updatedAt: string;
  reactions: Set<string>;
  minimized: boolean;
}

export interface Review {
  id: number;
  author: string;
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED';
  commitId: string;
}

/** GitHub's times have whole seconds. */
export function now(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}

export function tipOf(repo: Repo, branch: string): string | undefined {
  return repo.refs.get(`refs/heads/${branch}`);
}

export function commentOf(repo: Repo, id: number): Comment | undefined {
  return repo.pulls.flatMap(({ comments }) => comments).find((comment) => comment.id === id);
}

export function userWithToken(site: Site, token: string | undefined): string | undefined {
  if (site.app?.grants.has(token!)) return `${site.app.slug}[bot]`;
  return [...site.tokens].find(([, candidate]) => candidate === token)?.[0];
}
