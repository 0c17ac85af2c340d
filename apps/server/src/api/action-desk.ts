import { setTimeout as sleep } from 'node:timers/promises';
import { ForbiddenException, Injectable } from '@nestjs/common';
import type { Output } from '#api/endpoints';
import type { Command } from '#core/command';
import type { Notice } from '#core/notice';
import { refOf } from '#core/project';
import { AuditLog } from '../audit/audit-log.js';
import type { Principal } from '../auth/principal.js';
import { isRefusal } from '../commands/command-handler.js';
import { ConsoleAction } from '../commands/console-action.entity.js';
import { ConsoleActions, type NewAction } from '../commands/console-actions.js';
import { whyLeftOut } from '../common/left-out-command.js';
import { isDriftFix, pullName, type PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { planSubject } from '../plans/plan-rules.js';
import { Plan } from '../plans/plan.entity.js';
import { blockerText } from '../reports/text/blocker-text.js';
import { sayWith, type Say } from '../reports/text/markdown.js';
import { answerText, noticeText } from '../reports/text/notice-text.js';
import { policyAnswerText } from '../reports/text/policy-text.js';
import { Batch } from '../runs/batch.entity.js';
import { Run } from '../runs/run.entity.js';
import { actingUser, originOf } from './acting-user.js';
import { inConsoleWords } from './console-words.js';

const PATIENCE_MS = 5000;
const POLL_MS = 50;

type WithoutSelector<C> = C extends Command ? Omit<C, 'selector'> : never;

/** Takes actions in, and tells what came of them. */
@Injectable()
export class ActionDesk {
  constructor(
    private readonly database: Database,
    private readonly actions: ConsoleActions,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async actOn(
    caller: Principal,
    plan: Plan,
    what: WithoutSelector<Command>,
    reason: string | null = null,
  ) {
    const command: Command = { ...what, selector: { exactly: refOf(plan) } };
    const whyNot = whyLeftOut(this.runtime.settings, command.name);
    const acting = whyNot ? { whyNot } : await actingUser(caller, plan.repoId, { fresh: true });
    if ('user' in acting) {
      return this.submit(plan, {
        origin: originOf(caller, acting.user),
        command,
        planId: plan.id,
        lockKey: null,
        reason,
      });
    }
    const details = { command, refusal: acting.whyNot };
    await this.database.transaction((tx) =>
      this.audit.record(tx, {
        ...originOf(caller),
        action: 'command',
        outcome: 'refused',
        subject: planSubject(plan),
        details,
      }),
    );
    throw new ForbiddenException(acting.whyNot);
  }

  /** Waits a little for the answer, which usually takes a moment. */
  async submit(pull: PullAddress, action: NewAction): Promise<Output<'getAction'>> {
    const id = await this.database.transaction((tx) => this.actions.submit(tx, pull, action));
    for (let waited = 0; ; waited += POLL_MS) {
      const view = await this.database.read(async (tx) =>
        this.view(tx, await tx.findOneByOrFail(ConsoleAction, { id })),
      );
      if (view.status !== 'pending' || waited >= PATIENCE_MS) return view;
      await sleep(POLL_MS);
    }
  }

  async view(
    tx: Transaction,
    { id, number, status, reply, command }: ConsoleAction,
  ): Promise<Output<'getAction'>> {
    const nothing = { id, messages: [], runId: null, planId: null };
    if (status === 'pending') return { ...nothing, status };
    const say = sayWith(this.runtime.settings.executableName);
    const words = (markdown: string) => inConsoleWords({ number }, markdown);
    if (reply?.kind === 'released' && isDriftFix({ number }))
      return { ...nothing, status: 'done', messages: [`${pullName(number)} is withdrawn.`] };
    if (reply) {
      return {
        ...nothing,
        status: isRefusal(reply) ? 'refused' : 'done',
        messages: replyMessages(reply, say).map(words),
      };
    }
    const { refusals } = await tx.findOneByOrFail(Batch, { id });
    const messages = refusals.flatMap(({ project, blockers }) =>
      blockers.map((blocker) => words(blockerText(blocker, project, say))),
    );
    return {
      id,
      status: messages.length > 0 ? 'refused' : 'done',
      messages,
      runId: (await tx.findOneBy(Run, { batchId: id }))?.id ?? null,
      planId: ['plan', 'recover'].includes(command.name)
        ? ((await tx.findOneBy(Plan, { batchId: id }))?.id ?? null)
        : null,
    };
  }
}

/** As said to the person who clicked. */
function replyMessages(reply: Notice, say: Say): string[] {
  const opening = (outcome: string) => (outcome === 'approved' ? 'You have' : 'Your approval was');
  if (reply.kind === 'policy-approval')
    return reply.answers.map((one) => `${opening(one.outcome)} ${policyAnswerText(one, say)}`);
  if (reply.kind !== 'approval') return [noticeText(reply, say)];
  return reply.answers.map((one) => `${opening(one.outcome)} ${answerText(one, say)}`);
}
