import { Injectable } from '@nestjs/common';
import { digestOf } from '#core/digest';
import { UserError } from '#core/errors';
import type { Notice } from '#core/notice';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { causeOf, failureOf } from '../hooks/hook-rules.js';
import type { HookRun } from '../hooks/hook-run.entity.js';
import { Outbox } from '../outbox/outbox.js';
import { needsWriter, PreHooks, type HookState } from '../planning/pre-hooks.js';
import { Proposals } from '../proposals/proposals.js';
import type { CommandRequest } from './command-handler.js';

/** A notice refuses the command, and null lets it go on. */
type Answer = 'wait' | Notice | null;

interface Asked extends CommandRequest {
  hooks: HookState;
  /** The same each time that one command is looked at. */
  id: string;
}

/** Holds a `plan` or an `apply` back until its pre hooks have run. */
@Injectable()
export class HookWait {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly preHooks: PreHooks,
    private readonly outbox: Outbox,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** `identity` tells this command from all others on the pull. */
  async before(request: CommandRequest, identity: object): Promise<Answer> {
    const { view, command } = request;
    if (!view.hooks) return null;
    const asked = { ...request, hooks: view.hooks, id: digestOf(identity) };
    if (['plan', 'import', 'state', 'recover'].includes(command.name))
      return this.beforePlan(asked);
    return command.name === 'apply' && view.survey ? this.beforeApply(asked) : null;
  }

  private async beforePlan(asked: Asked): Promise<Answer> {
    const { view, hooks, commentId } = asked;
    if (!hooks.hasHooks.plan) return null;
    const known = await this.database.read((tx) => this.proposals.get(tx, view));
    if (commentId <= known.lastCommentBeforeHead)
      return { kind: 'head-moved', headSha: known.headSha };
    // The survey has their verdict.
    if (await this.ended(asked, 'plan')) return null;
    // So that the pull stops asking for a writer.
    if (needsWriter(view, hooks))
      await this.database.transaction((tx) => this.outbox.sync(tx, view));
    return 'wait';
  }

  private async beforeApply(asked: Asked): Promise<Answer> {
    const { view, hooks } = asked;
    const members = await this.database.read((tx) => this.proposals.members(tx, view));
    // The gate will refuse, and no writer may have let this head's code run yet.
    if (!members.some(({ plan }) => plan?.basis.headSha === view.pull.headSha)) return null;
    // Once for each command, however often the base moves meanwhile.
    if (!hooks.isCurrent && !(await this.ended(asked, 'refresh'))) return 'wait';
    if (!hooks.hasHooks.apply) return null;
    const run = await this.ended(asked, 'apply');
    if (!run) return 'wait';
    const stops =
      run.status === 'failed' ? this.runtime.settings.failOnPreHookError : run.status === 'broken';
    return stops ? { ...failureOf(run), kind: 'apply-hook-failed' } : null;
  }

  /** Starts the run if there is none. Only one that the survey has seen counts as ended. */
  private async ended(asked: Asked, kind: 'plan' | 'refresh' | 'apply'): Promise<HookRun | null> {
    const { view, hooks, command, origin } = asked;
    const cause = causeOf(kind, asked.id);
    const run = hooks.runs.find((one) => one.cause === cause);
    if (run) return run.status === 'waiting' ? null : run;
    const hasStarted = await this.preHooks.start(view, hooks, {
      command: kind === 'apply' ? 'apply' : 'plan',
      cause,
      origin,
      args: command.name === 'plan' ? command.args : [],
      projectName: kind === 'refresh' ? null : (command.selector.name ?? null),
    });
    if (hasStarted) return null;
    throw new UserError('This pull cannot be merged into its base, so its hooks cannot run.');
  }
}
