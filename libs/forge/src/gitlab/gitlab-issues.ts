import { z } from 'zod';
import { positiveId } from '../common/replies.js';
import type { Issue, Issues, IssueText } from '../issues.js';
import { ALL_PAGES, type GitlabClient } from './client.js';
import { withoutQuickActions } from './convert.js';
import { checkProject } from './names.js';

const issueReply = z
  .object({ iid: positiveId, web_url: z.string(), description: z.string().nullish() })
  .transform((one): Issue => ({ number: one.iid, url: one.web_url, body: one.description ?? '' }));

export class GitlabIssues implements Issues {
  constructor(private readonly client: GitlabClient) {}

  listOpen(repo: string) {
    const filter = { state: 'opened', scope: 'created_by_me' } as const;
    return this.client.call('issues', z.array(issueReply), (api) =>
      api.issues.all({ projectId: checkProject(repo), ...filter, ...ALL_PAGES }),
    );
  }

  /** Confidential, since a Guest may read a project's issues but not its code. */
  open(repo: string, { title, body }: IssueText) {
    return this.client.call('an issue', issueReply, (api) =>
      api.issues.create(checkProject(repo), title, {
        description: withoutQuickActions(body),
        confidential: true,
      }),
    );
  }

  async edit(repo: string, number: number, text: IssueText, { close } = { close: false }) {
    await this.client.call('an issue', issueReply, (api) =>
      api.issues.edit(checkProject(repo), number, {
        title: text.title,
        description: withoutQuickActions(text.body),
        ...(close && { stateEvent: 'close' }),
      }),
    );
  }
}
