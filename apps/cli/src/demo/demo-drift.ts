import { action } from '#api/actions';
import { driftCheck } from '#api/drift';
import { driftFix } from '#api/drift-fixes';
import { ENDPOINTS, type Output } from '#api/endpoints';
import { UserError } from '#core/errors';
import { ConsoleUser } from './console-user.js';
import type { Scene } from './scene.js';

const PROJECT = 'alerts';

/** The project that reached main unapplied, as alice follows it in the console. */
export class DemoDrift {
  private constructor(
    private readonly scene: Scene,
    private readonly alice: ConsoleUser,
    private readonly path: string,
  ) {}

  /** Does not wait for the night, when the schedule would. */
  static async startCheck(scene: Scene): Promise<DemoDrift> {
    const alice = await ConsoleUser.signIn(scene.planlockUrl, scene.alice);
    const { id } = await scene.session.waitFor(`${PROJECT} to be watched for drift`, async () => {
      const { items } = await alice.get('drift/projects', ENDPOINTS.listDriftProjects.response);
      return items.find(({ project }) => project?.name === PROJECT);
    });
    await alice.post(`drift/projects/${id}/checks`, driftCheck);
    return new DemoDrift(scene, alice, `drift/projects/${id}`);
  }

  get url(): string {
    return `${this.scene.planlockUrl}/${this.path}`;
  }

  /** Waits for a check after `earlierId`, and fails unless it has this status. */
  async expectCheck(status: 'differs' | 'clean', earlierId?: string) {
    const { id } = await this.scene.session.waitFor(`a drift check of ${PROJECT}`, async () => {
      const { latest } = await this.alice.get(this.path, ENDPOINTS.getDriftProject.response);
      return latest && latest.id !== earlierId ? latest : undefined;
    });
    const check = await this.alice.get(`drift/checks/${id}`, ENDPOINTS.getDriftCheck.response);
    if (check.status === status) return check;
    throw new UserError(`The check of ${PROJECT} should be ${status}: ${JSON.stringify(check)}`);
  }

  /** alice asks for the fix, and bob approves and applies it. Returns its number. */
  async fix(checkId: string): Promise<number> {
    const { session, planlockUrl } = this.scene;
    const fix = await this.alice.post(`drift/checks/${checkId}/fixes`, driftFix, {
      kind: 'revert',
    });
    const bob = await ConsoleUser.signIn(planlockUrl, this.scene.bob);
    const plan = await session.waitFor("the fix's plan to reach bob's inbox", async () => {
      const { items } = await bob.get('inbox?section=waiting', ENDPOINTS.listInbox.response);
      return items.find(({ pull }) => pull.id === fix.id)?.plan ?? undefined;
    });
    for (const verb of ['approve', 'apply'])
      await this.expectDone(bob, await bob.post(`plans/${plan.id}/${verb}`, action));
    return -fix.number;
  }

  private async expectDone(user: ConsoleUser, { id }: Output<'getAction'>): Promise<void> {
    const { status, messages } = await this.scene.session.waitFor(
      'a click to be answered',
      async () => {
        const answer = await user.get(`actions/${id}`, action);
        return answer.status === 'pending' ? undefined : answer;
      },
    );
    if (status === 'refused') throw new UserError(messages.join(' '));
  }
}
