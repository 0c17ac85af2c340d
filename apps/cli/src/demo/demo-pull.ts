import { UserError } from '#core/errors';
import type { GiteaPull, GiteaStatus } from './gitea/gitea-user.js';
import { CHANGES, type Change, type Scene } from './scene.js';

/** One of alice's pulls, as someone who watches it on Gitea sees it. */
export class DemoPull {
  readonly number: number;
  readonly url: string;
  private commentsRead = 0;

  private constructor(
    private readonly scene: Scene,
    private readonly opened: GiteaPull,
  ) {
    this.number = opened.number;
    this.url = opened.url;
  }

  static async open(scene: Scene, change: Change): Promise<DemoPull> {
    const pull = { head: change, base: 'main', title: CHANGES[change] };
    return new DemoPull(scene, await scene.alice.openPull(scene.repo, pull));
  }

  /** Waits for the bot's next comment, and fails unless it says all of this. */
  async expectComment(...expected: string[]): Promise<string> {
    const { session, alice, bot, repo } = this.scene;
    const { body } = await session.waitFor(`Planlock's comment on #${this.number}`, async () => {
      const comments = await alice.listComments(repo, this.number);
      return comments.filter(({ author }) => author === bot.name)[this.commentsRead];
    });
    this.commentsRead += 1;
    const missing = expected.find((text) => !body.includes(text));
    if (missing === undefined) return body;
    throw new UserError(
      `Planlock's comment on #${this.number} should say "${missing}", but is:\n\n${body}`,
    );
  }

  /** Waits until the status shows this, and returns its description. A failure ends the wait. */
  async expectStatus(context: string, state: string, describes = ''): Promise<string> {
    const what = `the status ${context} of #${this.number}`;
    return this.scene.session.waitFor(`${what} to be ${state}`, async () => {
      const status = await this.readStatus(context);
      if (status?.state === 'failure') throw new UserError(`${what} says: ${status.description}`);
      const matches = status?.state === state && status.description.includes(describes);
      return matches ? status.description : undefined;
    });
  }

  private async readStatus(context: string): Promise<GiteaStatus | undefined> {
    const statuses = await this.scene.alice.listStatuses(this.scene.repo, this.opened.headSha);
    return statuses.find((status) => status.context === context);
  }
}
