import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import type { StateOperation } from '#core/operation';
import { projectLabel, refOf, selectsAll, type ProjectRef } from '#core/project';
import { liveAppliesOn } from '../applying/live-applies.js';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Planner } from '../planning/planner.js';
import { Roster } from '../planning/roster.js';
import type { Target } from '../planning/survey.js';
import { ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { reply, withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';
import { addSelected, isForAnotherServer, refuseOutsideVarFiles } from './plan-targets.js';
import { recoveryOf, type RecoveryFacts } from './recovery-orders.js';
import { Selection } from './selection.js';

type Planning = Extract<Command, { name: 'plan' | 'import' | 'state' | 'recover' }>;

const MOST_NAMED = 10;

/** Starts plan runs: of plans, and of the previews of `import`, `state rm` and `recover`. */
@Injectable()
export class PlanCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly roster: Roster,
    private readonly planner: Planner,
    private readonly selection: Selection,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async prepare(request: CommandRequest<Planning>): Promise<Effect> {
    const { view, command, origin, commentId, batchId } = request;
    const { name, selector, verbose } = command;
    const { commentRules, conversation } = this.runtime.settings;
    const { survey } = view;
    if (!survey) return withoutSurvey(view, name);
    if (conversation.silence.noProjects && isForAnotherServer(survey, selector))
      return reply({ kind: 'nothing-to-do', command: name, selected: true });

    const isOperation = name !== 'plan';
    // An import's arguments are its own, and must not steer the plan that follows it.
    const args = command.name === 'plan' ? command.args : [];
    const candidates = await this.roster.gather(view, survey, () => args);
    const selected = selectsAll(selector)
      ? null
      : await this.selection.projects(view, survey, selector);
    const selectedIds = selected
      ? await addSelected(survey, candidates, selected, args)
      : undefined;
    const isMeant = (id: string) => selectedIds?.includes(id) ?? true;
    const meant = [...candidates]
      .filter(([id]) => isMeant(id))
      .map(([, one]) => one.target.project);
    if (name === 'import' || name === 'recover') refuseSeveral(name, meant);
    const [, deleted] =
      [...candidates].find(([id, { target }]) => isMeant(id) && target.removal) ?? [];
    // A destroy can be cut off like any other apply.
    if (isOperation && name !== 'recover' && deleted) {
      throw new UserError(
        `This pull deletes ${inlineCode(deleted.target.project.dir)}. Apply its plan to destroy what it has, or use \`abandon\` to leave that running.`,
      );
    }
    // The worker would refuse it too, but only after the project's plan was given up for it.
    const unit = isOperation && meant.find(({ dir }) => survey.found.checkout.units.has(dir));
    if (unit) {
      const remedy =
        name === 'recover'
          ? 'Repair its state by hand, then use `resolve`.'
          : 'Add an `import` or `removed` block to its configuration, and push that.';
      throw new UserError(
        `${inlineCode(unit.dir)} is a Terragrunt unit, where this command does not work. ${remedy}`,
      );
    }
    if ('args' in command)
      for (const project of meant) refuseOutsideVarFiles(command.args, project, commentRules);
    const [, chosen] = [...candidates].find(([id]) => isMeant(id)) ?? [];
    const operation =
      command.name === 'recover'
        ? chosen && recoveryOf(command.request, await this.recoveryFacts(view, chosen.target))
        : operationOf(command);

    return async (tx) => {
      const { lastCommentBeforeHead, headSha } = await this.proposals.get(tx, view);
      if (commentId <= lastCommentBeforeHead) return { kind: 'head-moved', headSha };
      if (!selected && !isOperation) {
        await tx.update(PullProject, { proposalId: proposalIdOf(view) }, { requested: false });
      }
      const roster = await this.roster.update(tx, view, survey, candidates, selectedIds);
      const orders = [...roster]
        .filter(([id]) => isMeant(id))
        .map(([, order]) => ({ ...order, operation }));
      if (orders.length === 0) {
        await this.planner.settleLocks(tx, view);
        return { kind: 'nothing-to-do', command: name, selected: false };
      }
      const batch = { id: batchId, origin, commentId, verbose };
      await this.planner.start(tx, view, survey, orders, batch);
      return null;
    };
  }

  private recoveryFacts({ repoId }: PullAddress, target: Target): Promise<RecoveryFacts> {
    const project = { ...refOf(target.project), projectKey: target.projectKey };
    return this.database.read(async (tx) => ({
      unresolved: await this.projects.findUnresolved(tx, repoId, project),
      liveRunId: (await liveAppliesOn(tx, project, this.runtime))[0]?.runId,
    }));
  }
}

function operationOf(command: Exclude<Planning, { name: 'recover' }>): StateOperation | undefined {
  if (command.name === 'plan') return undefined;
  if (command.name === 'state') return { kind: 'state-rm', addresses: command.addresses };
  return { kind: 'import', address: command.address, id: command.id, args: command.args };
}

function refuseSeveral(name: 'import' | 'recover', projects: ProjectRef[]): void {
  if (projects.length <= 1) return;
  const labels = inlineCodeList(projects.slice(0, MOST_NAMED).map(projectLabel));
  const what = name === 'import' ? 'An object is imported into' : 'A recovery is for';
  throw new UserError(
    `${what} one project, and this means ${projects.length}: ${labels}. Choose one with \`-d\` and \`-w\`, or \`-p\`.`,
  );
}
