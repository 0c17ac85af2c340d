import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import type { StateOperation } from '#core/operation';
import { projectLabel, selectsAll, type ProjectRef } from '#core/project';
import { proposalIdOf } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Planner } from '../planning/planner.js';
import { Roster } from '../planning/roster.js';
import { Proposals } from '../proposals/proposals.js';
import { PullProject } from '../proposals/pull-project.entity.js';
import { reply, withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';
import { addSelected, isForAnotherServer, refuseOutsideVarFiles } from './plan-targets.js';
import { Selection } from './selection.js';

type Planning = Extract<Command, { name: 'plan' | 'import' | 'state' }>;

const MOST_NAMED = 10;

/** Starts plan runs: of plans, and of the previews of `import` and `state rm`. */
@Injectable()
export class PlanCommand {
  constructor(
    private readonly proposals: Proposals,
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

    const operation = operationOf(command);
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
    if (name === 'import') refuseSeveral(meant);
    const [, deleted] =
      [...candidates].find(([id, { target }]) => isMeant(id) && target.removal) ?? [];
    if (operation && deleted) {
      throw new UserError(
        `This pull deletes ${inlineCode(deleted.target.project.dir)}. Apply its plan to destroy what it has, or use \`abandon\` to leave that running.`,
      );
    }
    // The worker would refuse it too, but only after the project's plan was given up for it.
    const unit = operation && meant.find(({ dir }) => survey.found.checkout.units.has(dir));
    if (unit) {
      throw new UserError(
        `${inlineCode(unit.dir)} is a Terragrunt unit, where this command does not work. Add an \`import\` or \`removed\` block to its configuration, and push that.`,
      );
    }
    if ('args' in command)
      for (const project of meant) refuseOutsideVarFiles(command.args, project, commentRules);

    return async (tx) => {
      const { lastCommentBeforeHead, headSha } = await this.proposals.get(tx, view);
      if (commentId <= lastCommentBeforeHead) return { kind: 'head-moved', headSha };
      if (!selected && !operation) {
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
}

function operationOf(command: Planning): StateOperation | undefined {
  if (command.name === 'plan') return undefined;
  if (command.name === 'state') return { kind: 'state-rm', addresses: command.addresses };
  return { kind: 'import', address: command.address, id: command.id, args: command.args };
}

function refuseSeveral(projects: ProjectRef[]): void {
  if (projects.length <= 1) return;
  const labels = inlineCodeList(projects.slice(0, MOST_NAMED).map(projectLabel));
  throw new UserError(
    `An object is imported into one project, and this means ${projects.length}: ${labels}. Choose one with \`-d\` and \`-w\`, or \`-p\`.`,
  );
}
