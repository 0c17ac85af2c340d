import type { Repo } from './model.js';

interface Issue {
  number: number;
  url: string;
  author: string;
  title: string;
  body: string;
  state: 'open' | 'closed';
}

/** Clear of the pulls, whose numbers are their places in a list. */
const FIRST_NUMBER = 1000;

const issues = new WeakMap<Repo, Issue[]>();

export function issuesOf(repo: Repo): Issue[] {
  if (!issues.has(repo)) issues.set(repo, []);
  return issues.get(repo)!;
}

export function issueOf(repo: Repo, number: string): Issue | undefined {
  return issuesOf(repo)[Number(number) - FIRST_NUMBER];
}

export function openIssue(repo: Repo, given: Pick<Issue, 'author' | 'title' | 'body'>): Issue {
  const number = FIRST_NUMBER + issuesOf(repo).length;
  const url = `http://127.0.0.1/${repo.name}/issues/${number}`;
  issuesOf(repo).push({ ...given, number, url, state: 'open' });
  return issuesOf(repo).at(-1)!;
}

export function issueJson({ number, url, author, title, body, state }: Issue) {
  return { number, html_url: url, user: { login: author }, title, body, state };
}
