import { z } from 'zod';
import type { MergeMethod } from '#core/command';
import { sameUser } from '#core/same-user';
import { foldedBody } from '../common/fold.js';
import { checkName, checkSha } from '../common/names.js';
import { withId } from '../common/replies.js';
import { ForgeRefusedError } from '../forge.js';
import type { PullActions, PullHead } from '../pull-actions.js';
import type { GitlabClient } from './client.js';
import { withoutQuickActions } from './convert.js';
import { PIPELINE_STATES } from './merge-obstacles.js';
import { checkProject } from './names.js';
import { getMergeState, getProject, UNSETTLED } from './reads.js';
import { noteReply, userReply } from './replies.js';

/** One flag names the reaction for every forge. */
const EMOJI = new Map(
  Object.entries({ '+1': 'thumbsup', '-1': 'thumbsdown', laugh: 'laughing', hooray: 'tada' }),
);
const awardsReply = z.array(z.object({ name: z.string(), user: userReply }));

export class GitlabActions implements PullActions {
  constructor(
    private readonly client: GitlabClient,
    private readonly ownLogin: () => Promise<string>,
  ) {}

  async react(repo: string, id: number, emoji: string, number: number) {
    const name = EMOJI.get(emoji) ?? emoji;
    const given = await this.client.call('reactions', awardsReply, (api) =>
      api.emoji.all(checkProject(repo), number, id),
    );
    const bot = await this.ownLogin();
    if (given.some((award) => award.name === name && sameUser(award.user.username, bot))) return;
    await this.client.call('a reaction', withId, (api) => api.emoji.award(repo, number, id, name));
  }

  async fold(repo: string, id: number, number: number) {
    const note = await this.client.call('a note', noteReply, (api) =>
      api.notes.show(checkProject(repo), number, id),
    );
    const text = foldedBody(note.body);
    if (text === null) return;
    const body = withoutQuickActions(text);
    await this.client.call('a note', withId, (api) => api.notes.edit(repo, number, id, { body }));
  }

  async merge(pull: PullHead, method: MergeMethod | null) {
    const options = await prepareMerge(this.client, pull, method);
    await this.client.call('a merge', withId, (api) =>
      api.mergeRequests.merge(pull.repo, pull.number, options),
    );
  }

  async deleteBranch(repo: string, branch: string) {
    await this.client.call('a deletion', z.unknown(), (api) =>
      api.branches.remove(checkProject(repo), checkName(branch)),
    );
  }
}

/** The options of a merge, direct or by train, once GitLab is ready for it. */
export async function prepareMerge(
  client: GitlabClient,
  pull: PullHead,
  method: MergeMethod | null,
) {
  const options = { sha: checkSha(pull.headSha), ...(method && { squash: method === 'squash' }) };
  if (method === 'merge' || method === 'rebase') await checkMethod(client, pull.repo, method);
  // The pipeline turns green a moment after its last status does.
  await getMergeState(client, pull, [...UNSETTLED, ...PIPELINE_STATES]);
  return options;
}

/** Apart from squashing, the project's settings alone say how GitLab merges. */
async function checkMethod(client: GitlabClient, repo: string, method: 'merge' | 'rebase') {
  const actual = (await getProject(client, repo)).merge_method === 'ff' ? 'rebase' : 'merge';
  if (actual === method) return;
  const remedy = `Ask for ${actual} or squash, or change the project's merge method.`;
  throw new ForgeRefusedError(`${repo} does not merge by the method ${method}. ${remedy}`, 405);
}
