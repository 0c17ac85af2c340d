import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Requirement } from '#config/overridable';
import { UserError } from '#core/errors';
import { whyIneligible } from '#core/gate/approvals';
import { isDriftFix } from '../common/pull-address.js';
import { describeObstacle } from '../proposals/merge-obstacles.js';
import { ApproverReader } from '../approvals/approver-reader.js';
import { approvalPolicyOf } from '../approvals/given-approvals.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { ProjectConfig } from './project-config.js';
import { Surveyor } from './surveyor.js';
import type { Plan } from '../plans/plan.entity.js';
import { PullReader, type PullView } from '../proposals/pull-reader.js';
import { Repositories } from '../repositories/repositories.js';

/** What the plans of one command have in common, each read when it is first needed. */
interface BatchFacts {
  view: () => Promise<PullView>;
  obstacles: () => Promise<string[]>;
  divergence: () => Promise<(plan: Plan) => string | null>;
}

const FACTS_LIFETIME_MS = 5000;
const BATCHES_KEPT = 8;

function once<T>(read: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | undefined;
  return () => (answer ??= read());
}

/** Checks `plan_requirements` as a worker claims the run, so that no way of asking gets past them. */
@Injectable()
export class PlanRequirements {
  private readonly recent = new LRUCache<string, BatchFacts>({
    max: BATCHES_KEPT,
    ttl: FACTS_LIFETIME_MS,
  });

  constructor(
    private readonly config: ProjectConfig,
    private readonly repositories: Repositories,
    private readonly reader: PullReader,
    private readonly surveyor: Surveyor,
    private readonly approverReader: ApproverReader,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Throws a `UserError` that lists all that is unmet. The plan's commits must be in the mirror. */
  async assertMet(plan: Plan): Promise<void> {
    const { planRequirements } = this.config.settingsOf(plan.repoId, plan);
    // They guard against code that is not merged, and a drift fix plans the default branch.
    if (planRequirements.length === 0 || isDriftFix(plan)) return;
    const facts = this.recent.get(plan.batchId) ?? this.factsOf(plan);
    if (!this.recent.has(plan.batchId)) this.recent.set(plan.batchId, facts);
    const unmet: string[] = [];
    for (const requirement of planRequirements) {
      const why = await this.whyUnmet(requirement, plan, facts);
      if (why) unmet.push(`${requirement}: ${why}`);
    }
    // They keep unseen code from running, and nobody could meet them once it is merged.
    if (unmet.length === 0 || (await facts.view()).pull.state === 'merged') return;
    const next = `Then comment "${this.runtime.settings.executableName} plan".`;
    throw new UserError(['its plan_requirements are not met.', ...unmet, next].join('\n'));
  }

  private async whyUnmet(requirement: Requirement, plan: Plan, facts: BatchFacts) {
    if (requirement === 'approved') {
      return (await this.isReviewed(plan, await facts.view()))
        ? null
        : 'someone who may approve the plan must first approve this commit in a review.';
    }
    if (requirement === 'mergeable') {
      const obstacles = await facts.obstacles();
      return obstacles.length > 0 ? `${obstacles.join('; ')}. See to that.` : null;
    }
    const change = (await facts.divergence())(plan);
    return change && `on the base branch, ${change}. Merge the base in, or rebase.`;
  }

  /** A review of an earlier commit would let code run that nobody has seen. */
  private async isReviewed(plan: Plan, view: PullView): Promise<boolean> {
    const rule = this.config.settingsOf(plan.repoId, plan).approvals;
    const policy = { ...approvalPolicyOf(rule, null), required: 1 };
    for (const { verdict, standing, byWriter, commitSha, author } of view.reviews) {
      if (verdict !== 'approved' || standing !== 'stands' || !byWriter) continue;
      if (commitSha !== plan.basis.headSha) continue;
      const approver = await this.approverReader.read(view, baseOf(plan), author, policy.teams);
      if (whyIneligible(approver, policy) === null) return true;
    }
    return false;
  }

  private factsOf(plan: Plan): BatchFacts {
    const repository = this.repositories.find(plan.repoId);
    if (!repository) throw new UserError(`${plan.repoId} is no longer on --repo-allowlist`);
    const view = once(() => this.reader.read(repository, plan.number));
    return {
      view,
      obstacles: once(async () => this.readObstacles(await view())),
      divergence: once(async () => this.readDivergence(await view(), plan)),
    };
  }

  /** None of our own statuses can pass before there is a plan. */
  private async readObstacles({ repository, pull }: PullView): Promise<string[]> {
    const { statusName, conversation } = this.runtime.settings;
    const names = [statusName, ...conversation.ignoredStatusNames];
    const found = await repository.forge.findMergeObstacles(pull, (context) =>
      names.some((name) => context.startsWith(`${name}/`)),
    );
    return found.map(describeObstacle);
  }

  /** What the base has changed of a project since the pull left it. */
  private async readDivergence(view: PullView, plan: Plan) {
    // As in Atlantis. The gate still refuses a plan of a head that lacks such changes.
    if (this.runtime.settings.checkoutStrategy === 'branch') return () => null;
    const { mirror } = view.repository;
    const start = await mirror.mergeBase(baseOf(plan), plan.basis.headSha);
    const diff = await mirror.diff(start, baseOf(plan));
    if (diff.length === 0) return () => null;
    const { survey } = await this.surveyor.survey(view);
    // Without the pull's projects, any change may be theirs.
    if (!survey) return () => 'files changed';
    return survey.found.checkout.reasonsOf(diff.map(({ path }) => path));
  }
}

function baseOf({ baseSha }: Plan): string {
  if (baseSha === null) throw new UserError('its base commit is not known. Plan again.');
  return baseSha;
}
