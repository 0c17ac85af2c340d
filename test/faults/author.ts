import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/e2e/eventually.js';
import type { RigPull, RigRepo } from '../support/forge/index.js';
import { type PullHistory, unanswered } from './oracle.js';
import type { Story } from './schedule.js';
import { LONG_PATIENCE_MS } from './witness.js';

export interface Surroundings {
  repo: RigRepo;
  /** Once it is true, an author waits for the answers still due, and closes the pull. */
  isOver(): boolean;
  /** Makes sure that no engine is at work on these projects, and frees their state locks. */
  cleanUpAfterApply(projects: string[]): Promise<void>;
}

/** Sees one pull through, with only what the forge shows, as a person would. */
export class Author {
  private pull!: RigPull;
  private readonly approvals: PullHistory['approvals'] = [];
  private endedAt = Infinity;
  isApplied = false;

  constructor(
    private readonly name: string,
    private readonly story: Story,
    private readonly around: Surroundings,
  ) {}

  async work(): Promise<void> {
    this.pull = await this.around.repo.openPull({ files: this.change('first'), branch: this.name });
    await this.awaitPlan({ previewWillDo: true });
    if (!this.around.isOver()) await this.tryUnapproved();
    while (!this.isApplied && this.endedAt === Infinity && (await this.awaitPlan()))
      await this.tryToApply();
    await this.end();
  }

  async history(): Promise<PullHistory> {
    const { pull, approvals, endedAt } = this;
    return { number: pull.number, comments: await pull.comments(), approvals, endedAt };
  }

  async describe(): Promise<string> {
    const talk = (await this.pull.comments()).slice(-6).map(({ body }) => body.slice(0, 500));
    const statuses = JSON.stringify(await this.pull.statuses());
    return `#${this.pull.number} ${JSON.stringify(this.story)}\n${statuses}\n${talk.join('\n--\n')}`;
  }

  private async tryUnapproved(): Promise<void> {
    const { prelude } = this.story;
    if (prelude === 'none') return;
    if (prelude !== 'apply unapproved') await this.approve();
    if (prelude === 'approve, plan and apply') await this.ask('plan');
    if (prelude === 'approve, push and apply') await this.pull.push(this.change('second'));
    await this.awaitPlan({ previewWillDo: true });
    await this.ask('apply');
  }

  private async tryToApply(): Promise<void> {
    const { appliesAtOnce, ending, projects } = this.story;
    if ((await this.planStatus())?.state !== 'success') return this.ask('plan');
    await this.approve();
    const since = (await this.pull.botComments()).length;
    await Promise.all(
      Array.from({ length: appliesAtOnce }, () => this.pull.comment('atlantis apply')),
    );
    if (ending === 'close while applying') {
      await this.until(async () => {
        const status = (await this.pull.statuses())['atlantis/apply'];
        return status?.description.includes('in progress') || (await this.isAnswered());
      });
      await this.end();
    }
    await this.awaitAnswers();
    const replies = (await this.pull.botComments()).slice(since).join('\n');
    this.isApplied = /^## Applied (\d+) of \1 /m.test(replies);
    if (this.isApplied || this.endedAt < Infinity || this.around.isOver()) return;
    if (replies.includes('`atlantis resolve')) {
      await this.around.cleanUpAfterApply(projects);
      await this.ask('resolve');
    }
    await this.ask('plan');
  }

  private async end(): Promise<void> {
    if (this.endedAt < Infinity) return;
    this.endedAt = performance.now();
    await (this.isApplied && this.story.ending === 'merge' ? this.pull.merge() : this.pull.close());
  }

  private async approve(): Promise<void> {
    const at = performance.now();
    this.approvals.push({ at, id: await this.pull.approve('bob') });
  }

  private async ask(command: string): Promise<void> {
    await this.pull.comment(`atlantis ${command}`);
    await this.awaitAnswers();
  }

  private async isAnswered(): Promise<boolean> {
    return unanswered(await this.pull.comments()).length === 0;
  }

  private async awaitAnswers(): Promise<void> {
    await eventually(
      () => this.isAnswered(),
      async () => `A command got no answer. ${await this.describe()}`,
      LONG_PATIENCE_MS,
    );
  }

  private async planStatus() {
    return (await this.pull.statuses())['atlantis/plan'];
  }

  private awaitPlan({ previewWillDo = false } = {}): Promise<boolean> {
    return this.until(async () => {
      const description = (await this.planStatus())?.description ?? 'in progress';
      return !description.includes('in progress') && (previewWillDo || !/lock/.test(description));
    });
  }

  /** False if the run is over first. A wait for a lock has no limit of its own. */
  private async until(isSo: () => Promise<boolean>): Promise<boolean> {
    for (; !this.around.isOver(); await sleep(100)) if (await isSo()) return true;
    return false;
  }

  /** A file of its own in each project, so that pulls compete for locks but do not conflict. */
  private change(text: string) {
    return Object.fromEntries(
      this.story.projects.map((project) => [`${project}/${this.name}.tf`, `# ${text}\n`]),
    );
  }
}
