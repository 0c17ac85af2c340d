import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { inApplyOrder } from '#core/gate/order';
import { refOf } from '#core/project';
import { proposalIdOf } from '../common/pull-address.js';
import { Database, type Transaction } from '../database/database.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Planner, type PlanOrder } from './planner.js';
import { staysInPull } from './project-moves.js';
import { Removals } from './removals.js';
import { Renames } from './renames.js';
import type { Survey, Target } from './survey.js';

export interface Candidate {
  target: Target;
  /** Null unless the pull's diff touches it. */
  changeReason: string | null;
}

/** By `Survey.identify`. */
export type Candidates = Map<string, Candidate>;

/** Keeps the list of a pull's projects true. */
@Injectable()
export class Roster {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly planner: Planner,
    private readonly removals: Removals,
    private readonly renames: Renames,
  ) {}

  /** Every project that is or may become part of the pull. Reads git, so comes before `update`. */
  async gather(
    view: PullView,
    survey: Survey,
    argsFor: (member?: Member) => string[],
  ): Promise<Candidates> {
    if (view.fix) {
      const { project, args, reason: changeReason } = view.fix;
      const target = await survey.target(project, args);
      return new Map([[survey.identify(project), { target, changeReason }]]);
    }
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const membersById = new Map(members.map((member) => [survey.identify(member.project), member]));
    const candidates: Candidates = new Map();
    for (const { project, reason } of [
      ...survey.found.deleted.map((one) => ({ ...one, reason: 'this pull deletes its directory' })),
      ...survey.found.changed,
      ...members.map((member) => ({
        project: member.project,
        reason: reasonWhileMerging(view, survey, member),
      })),
    ]) {
      const id = survey.identify(project);
      if (candidates.has(id)) continue;
      const target = await survey.target(project, argsFor(membersById.get(id)));
      candidates.set(id, { target, changeReason: reason });
    }
    return candidates;
  }

  /** Adds and removes projects, and returns those that are now in the pull, by id. */
  async update(
    tx: Transaction,
    view: PullView,
    survey: Survey,
    candidates: Candidates,
    requestedIds: readonly string[] = [],
  ) {
    await this.renames.note(
      tx,
      view,
      survey,
      [...candidates.values()].map(({ target }) => target),
    );
    const existing = await this.membersById(tx, view, survey);
    const roster = new Map<string, PlanOrder>();
    const placed = Array.from(candidates, ([id, candidate]) => ({
      ...candidate,
      id,
      placed: survey.placement.of(candidate.target.project, candidate.target),
    }));
    for (const { id, target, changeReason } of inApplyOrder(placed)) {
      const member = existing.get(id);
      const requested = requestedIds.includes(id) || (member?.project.requested ?? false);
      const applied = member?.project.applied ?? 'no';
      const directoryIsGone = target.problem === 'missing';
      const stays = target.removal
        ? requested || !(await this.removals.asksNothing(tx, view, survey, target))
        : staysInPull({ changed: changeReason !== null, requested, applied, directoryIsGone });
      if (!stays) {
        if (member) await this.planner.remove(tx, member);
        continue;
      }
      const project = await tx.save(PullProject, {
        ...refOf(target.project),
        id: member?.project.id ?? randomUUID(),
        proposalId: proposalIdOf(view),
        position: roster.size,
        projectKey: target.projectKey,
        requested,
        applied,
        planId: member?.project.planId ?? null,
      });
      const reason =
        changeReason ?? (applied === 'no' ? 'it was asked for' : 'this pull has applied it before');
      roster.set(id, {
        member: { project, plan: member?.plan ?? null },
        target,
        reason,
        onlyRequested: changeReason === null && applied === 'no',
      });
    }
    return roster;
  }

  private async membersById(
    tx: Transaction,
    view: PullView,
    survey: Survey,
  ): Promise<Map<string, Member>> {
    const members = await this.proposals.members(tx, view);
    const isApplied = ({ project }: Member) => Number(project.applied !== 'no');
    const byId = new Map<string, Member>();
    // A config change can fold two projects into one. The one that was applied lives on.
    for (const member of members.toSorted((a, b) => isApplied(b) - isApplied(a))) {
      const id = survey.identify(member.project);
      if (byId.has(id)) await this.planner.remove(tx, member);
      else byId.set(id, member);
    }
    return byId;
  }
}

/** A merge reaches the base a moment before the pull shows as merged. That must not empty the pull. */
function reasonWhileMerging(
  { pull }: PullView,
  survey: Survey,
  { plan, project }: Member,
): string | null {
  const wasChanged = plan !== null && !plan.preview && !project.requested;
  const isUnmoved =
    plan?.basis.headSha === pull.headSha && plan.basis.baseBranch === pull.baseBranch;
  return survey.found.isInBase && wasChanged && isUnmoved ? plan.reason : null;
}
