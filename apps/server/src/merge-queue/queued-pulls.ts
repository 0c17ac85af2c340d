import { Injectable } from '@nestjs/common';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { Outbox } from '../outbox/outbox.js';
import type { Plan } from '../plans/plan.entity.js';
import type { Abandonment } from '../proposals/abandonment.js';
import type { Proposal } from '../proposals/proposal.entity.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import type { PullView } from '../proposals/pull-reader.js';
import { StatusReporter } from '../reports/status-reporter.js';
import type { Repository } from '../repositories/repositories.js';
import type { PullStanding } from './verdict.js';

export interface QueuedPull extends PullStanding {
  view: PullView;
  members: Member[];
  abandonments: Abandonment[];
}

export const summaryContexts = (statusName: string): string[] =>
  ['plan', 'policy_check', 'apply'].map((command) => `${statusName}/${command}`);

/** Sets a queued pull, as the forge has it now, beside our records of it. */
@Injectable()
export class QueuedPulls {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly proposals: Proposals,
    private readonly statuses: StatusReporter,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Null if it has been merged, closed or retargeted since the queue was read. */
  async read(repository: Repository, branch: string, number: number): Promise<QueuedPull | null> {
    const pull = await repository.forge.getPull({ repo: repository.name, number });
    if (pull.state !== 'open' || pull.baseBranch !== branch) return null;
    const address = { repoId: repository.id, number };
    return this.database.transaction(async (tx) => {
      const known = await this.proposals.find(tx, address);
      const interruptionId = known?.interruptionId ?? '';
      const view = { ...address, repository, pull, interruptionId, reviews: [] };
      if (known?.state === 'open' && known.headSha === pull.headSha && known.baseBranch === branch)
        return { number, view, ...(await this.recordsOf(tx, known)) };
      await this.outbox.sync(tx, address);
      return { number, view, isBusy: true, statuses: [], members: [], abandonments: [] };
    });
  }

  private async recordsOf(tx: Transaction, proposal: Proposal) {
    const contexts = summaryContexts(this.runtime.settings.statusName);
    const statuses = (await this.statuses.desiredBy(tx, proposal, new Set())).filter(
      ({ context }) => contexts.includes(context),
    );
    const members = await this.proposals.members(tx, proposal);
    const { problem } = proposal;
    const isBusy =
      (problem?.kind === 'hooks-pending' && !problem.needsWriter) ||
      members.some(({ plan }) => plan !== null && isUnderWay(plan));
    return { statuses, members, isBusy, abandonments: proposal.abandonments ?? [] };
  }
}

function isUnderWay({ status, voidedBy, commentId, apply }: Plan): boolean {
  if (voidedBy !== null || status === 'cancelled') return false;
  return commentId === null || (status === 'spent' && apply === null);
}
