import { afterAll, afterEach, beforeAll, describe } from 'vitest';
import { createForge } from '#forge/create-forge';
import { startGiteaRig, startGithubRig, startGitlabRig } from '../support/forge/index.js';
import { describeActions } from './contract/actions.js';
import { GITHUB_LIKE, GITLAB } from './contract/dialects.js';
import { describeFailures } from './contract/failures.js';
import { describeIssues } from './contract/issues.js';
import { describeOutput } from './contract/output.js';
import { describePaging } from './contract/paging.js';
import { describePulls } from './contract/pulls.js';
import { describeReviews } from './contract/reviews.js';
import { PAGE_SIZE, type Subject } from './contract/subject.js';
import { describeWebhooks } from './contract/webhooks.js';

describe.each([
  ['Gitea', startGiteaRig, GITHUB_LIKE],
  ['GitHub', startGithubRig, GITHUB_LIKE],
  ['GitLab', startGitlabRig, GITLAB],
])('%s', (_name, startRig, dialect) => {
  const subject = { dialect } as Subject;

  beforeAll(async () => {
    subject.rig = await startRig({ pageSize: PAGE_SIZE });
    subject.forge = createForge(subject.rig.settings);
    subject.repo = await subject.rig.createRepo();
  });
  afterEach(() => subject.rig.api.clear());
  afterAll(() => subject.rig?.stop());

  describePulls(subject);
  describeReviews(subject);
  describeOutput(subject);
  describeActions(subject);
  describeIssues(subject);
  describeWebhooks(subject);
  describePaging(subject);
  describeFailures(subject);
});
