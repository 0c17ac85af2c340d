import { z } from 'zod';
import { sameUser } from '#core/same-user';
import { issueReply, toIssue } from '../common/issue-reply.js';
import { splitRepo } from '../common/names.js';
import type { Issues, IssueText } from '../issues.js';
import type { GithubClient } from './client.js';

const ISSUES = '/repos/{owner}/{repo}/issues';

export class GithubIssues implements Issues {
  constructor(
    private readonly client: GithubClient,
    private readonly ownLogin: (repo: string) => Promise<string>,
  ) {}

  async listOpen(repo: string) {
    const creator = await this.ownLogin(repo);
    const params = { ...splitRepo(repo), state: 'open', creator };
    const all = await this.client.getPages(`GET ${ISSUES}`, params, issueReply);
    // To GitHub every pull is an issue.
    return all.filter((one) => !one.pull_request && sameUser(one.user, creator)).map(toIssue);
  }

  async open(repo: string, text: IssueText) {
    const params = { ...splitRepo(repo), ...text };
    return toIssue(await this.client.call(`POST ${ISSUES}`, params, issueReply));
  }

  async edit(repo: string, number: number, text: IssueText, { close } = { close: false }) {
    const params = { ...splitRepo(repo), number, ...text, ...(close && { state: 'closed' }) };
    await this.client.call(`PATCH ${ISSUES}/{number}`, params, z.unknown());
  }
}
