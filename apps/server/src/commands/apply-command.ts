import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import {
  matchesSelector,
  projectLabel,
  refOf,
  selectsAll,
  type ProjectSelector,
} from '#core/project';
import { findPredecessors } from '../applying/apply-order.js';
import { GateKeeper, type Evidence } from '../applying/gate-keeper.js';
import { AuditLog } from '../audit/audit-log.js';
import { projectSubject } from '../audit/subjects.js';
import { Database, type Transaction } from '../database/database.js';
import { Fleet } from '../fleet/fleet.js';
import { Outbox } from '../outbox/outbox.js';
import type { Surveyed } from '../planning/surveyor.js';
import { planSubject, stands } from '../plans/plan-rules.js';
import { Proposals, type Member } from '../proposals/proposals.js';
import type { Refusal } from '../runs/batch.entity.js';
import { Runs } from '../runs/runs.js';
import { reply, type CommandRequest, type Effect } from './command-handler.js';

type Request = CommandRequest<Extract<Command, { name: 'apply' }>>;

const isDone = ({ plan }: Member) =>
  plan !== null &&
  stands(plan) &&
  !plan.preview &&
  (plan.status === 'no-changes' || plan.apply?.outcome === 'applied');

export const isUnready = ({ plan }: Member) =>
  plan?.voidedBy === null && ['planning', 'failed'].includes(plan.status);

function selectedAmong(members: Member[], selector: ProjectSelector, { survey }: Surveyed) {
  const matching = members.filter(({ project }) => matchesSelector(project, selector));
  if (selector.fits) return matching.filter((member) => !isDone(member));
  if (!survey || matching.length === 1) return matching;
  // This says what is wrong with a selector that is ambiguous, or names another workspace.
  const exactly = survey.select(selector);
  return matching.filter(({ project }) => matchesSelector(project, { exactly }));
}

@Injectable()
export class ApplyCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly gate: GateKeeper,
    private readonly runs: Runs,
    private readonly audit: AuditLog,
    private readonly fleet: Fleet,
    private readonly outbox: Outbox,
  ) {}

  async prepare(request: Request): Promise<Effect> {
    const { view, command } = request;
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const { planIds } = request;
    const everything = !planIds && selectsAll(command.selector);
    const chosen = selectsAll(command.selector)
      ? members.filter((member) => planIds?.includes(member.plan?.id ?? '') ?? !isDone(member))
      : selectedAmong(members, command.selector, view);
    if (view.pull.state !== 'open' && !view.merge)
      return reply({ kind: 'pull-closed', command: 'apply' });
    if (view.problem) return reply({ kind: 'problem', problem: view.problem });
    if (chosen.length === 0)
      return reply({ kind: 'nothing-to-do', command: 'apply', selected: !everything });

    const evidence: Evidence[] = [];
    for (const { project, plan } of chosen)
      evidence.push(await this.gate.gather(view, plan ?? project, plan));
    // A plan may well fail until what it depends on is applied.
    const hasToWait = (member: Member) =>
      view.survey !== null && findPredecessors(view.survey, members, member).length > 0;
    // Someone who asks for everything does not expect to get half of it.
    const unready = everything
      ? members
          .filter((member) => isUnready(member) && !hasToWait(member))
          .map(({ project }) => projectLabel(project))
      : [];
    return (tx) => this.queueWhatPasses(tx, request, evidence, unready);
  }

  private async queueWhatPasses(
    tx: Transaction,
    request: Request,
    evidence: Evidence[],
    unready: string[],
  ) {
    const { view, origin, commentId } = request;
    const waiting = (await this.runs.listUnfinished(tx, view)).filter(
      ({ phase, status }) => phase === 'apply' && status === 'queued',
    );
    const passed: string[] = [];
    const refusals: Refusal[] = [];
    for (const facts of evidence) {
      const { plan, blockers } = await this.gate.check(tx, facts, {
        actorCanWrite: true,
        commentId,
        alreadyQueued: waiting.some(({ planId }) => planId === facts.planId),
        othersNotReady: unready.includes(projectLabel(facts.project)) ? [] : unready,
        ahead: passed,
      });
      if (plan && blockers.length === 0) {
        passed.push(plan.id);
        if (view.merge) await this.proposals.spendShown(tx, view, [plan]);
      } else {
        refusals.push({ project: refOf(facts.project), blockers });
      }
      await this.audit.record(tx, {
        ...origin,
        action: 'apply.request',
        outcome: blockers.length === 0 ? 'ok' : 'refused',
        subject: plan ? planSubject(plan) : projectSubject(view, facts.project),
        details: { blockers },
      });
    }
    const batch = await this.runs.createBatch(tx, view, {
      id: request.batchId,
      phase: 'apply',
      origin,
      commentId,
      refusals,
      verbose: request.command.verbose,
      automerge: request.command.automerge ?? null,
    });
    await this.runs.startBatch(tx, batch, passed);
    if (passed.length > 0 && !(await this.fleet.hasWorker(tx, 'apply')))
      await this.outbox.notify(tx, view, { kind: 'no-apply-worker' });
    return null;
  }
}
