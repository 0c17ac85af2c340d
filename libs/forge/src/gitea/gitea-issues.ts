import { sameUser } from '#core/same-user';
import { issueReply, toIssue } from '../common/issue-reply.js';
import type { Issues, IssueText } from '../issues.js';
import { listOf, repoPath, type GiteaClient } from './client.js';

export class GiteaIssues implements Issues {
  constructor(
    private readonly client: GiteaClient,
    private readonly ownLogin: () => Promise<string>,
  ) {}

  async listOpen(repo: string) {
    const creator = await this.ownLogin();
    const query = { state: 'open', type: 'issues', created_by: creator };
    const all = await this.client.getPages(repoPath(repo, 'issues'), listOf(issueReply), query);
    return all.filter(({ user }) => sameUser(user, creator)).map(toIssue);
  }

  async open(repo: string, text: IssueText) {
    return toIssue(await this.client.post(repoPath(repo, 'issues'), text, issueReply));
  }

  edit(repo: string, number: number, text: IssueText, { close } = { close: false }) {
    const change = { ...text, ...(close && { state: 'closed' }) };
    return this.client.change('PATCH', repoPath(repo, 'issues', number), change);
  }
}
