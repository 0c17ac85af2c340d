import { Injectable } from '@nestjs/common';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, type ProjectRef } from '#core/project';
import { AuditLog } from '../audit/audit-log.js';
import { pullSubject } from '../audit/subjects.js';
import { proposalIdOf } from '../common/pull-address.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Proposals } from '../proposals/proposals.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Pushers } from '../proposals/pushers.js';
import { TeamAccess } from './team-access.js';

export interface AutoplanRefusal {
  user: string;
  notice: Notice;
}

/** An autoplan counts as a `plan` by whoever pushed the head, or else by the author. */
@Injectable()
export class AutoplanAccess {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly teams: TeamAccess,
    private readonly pushers: Pushers,
    private readonly audit: AuditLog,
    private readonly outbox: Outbox,
  ) {}

  /** `afresh` says that the pull is about to lose its plans. */
  async findRefusal(
    view: PullView,
    baseSha: string,
    candidates: ProjectRef[],
    afresh: boolean,
  ): Promise<AutoplanRefusal | null> {
    if (!this.applies(view)) return null;
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const unplanned = candidates.flatMap((exactly) => {
      const member = members.find(({ project }) => matchesSelector(project, { exactly }));
      return member?.plan && !afresh ? [] : refOf(exactly);
    });
    // Most syncs end here, without a question to the forge.
    return unplanned.length === 0 ? null : this.ask(view, baseSha, unplanned);
  }

  /** Pre hooks run a head's code too, and before its projects are known. Announces a refusal. */
  async admitsHooks(view: PullView, baseSha: string): Promise<boolean> {
    const refusal = this.applies(view) && (await this.ask(view, baseSha, []));
    if (refusal) await this.database.transaction((tx) => this.announce(tx, view, refusal));
    return !refusal;
  }

  /** Once for each head. */
  async announce(tx: Transaction, view: PullView, { user, notice }: AutoplanRefusal) {
    const [id, refusedHead] = [proposalIdOf(view), view.pull.headSha];
    if (await tx.existsBy(Proposal, { id, refusedHead })) return;
    await tx.update(Proposal, id, { refusedHead });
    await this.outbox.notify(tx, view, notice);
    await this.audit.record(tx, {
      actor: user,
      source: 'forge',
      action: 'plan.request',
      outcome: 'refused',
      subject: pullSubject(view),
      details: { causes: ['autoplan'], refusal: notice },
    });
  }

  private applies(view: PullView): boolean {
    return this.teams.restricts(view) && view.pull.origin === 'branch';
  }

  private async ask(view: PullView, baseSha: string, projects: ProjectRef[]) {
    const { repository, pull } = view;
    const pushes = await this.pushers.list(repository, pull, baseSha);
    const user = pushes.find(({ sha }) => sha === pull.headSha)?.user ?? pull.author;
    const notice = await this.teams.findRefusal(view, {
      user,
      command: 'plan',
      args: [],
      projects: () => Promise.resolve(projects),
    });
    return notice && { user, notice };
  }
}
