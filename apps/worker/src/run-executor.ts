import { Injectable } from '@nestjs/common';
import { messageOf } from '#core/errors';
import { joinTexts, type LogText } from '#core/log-text';
import { isRecovery } from '#core/operation';
import { LeaseLostError, RunGateway, type RunReport, type RunSpec } from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import { applyPlan, notStarted } from './apply/apply-plan.js';
import { deliverReport } from './deliver-report.js';
import { runHooks } from './hooks/run-hooks.js';
import { previewOperation } from './operation/preview-operation.js';
import { previewRecovery } from './operation/preview-recovery.js';
import { makePlan } from './plan/make-plan.js';
import { RunHost } from './run-host.js';
import { explainFault } from './run/faults.js';
import { failureOutcome, interruptionOf, watchRun } from './run/interruption.js';
import { LiveLog } from './run/live-log.js';
import { Run } from './run/run.js';
import { Transcript } from './run/transcript.js';

/** Sees one run through, from `claim` to `finish`. */
@Injectable()
export class RunExecutor {
  constructor(
    private readonly host: RunHost,
    private readonly gateway: RunGateway,
  ) {}

  /** `stepAside` is called for a run that no pull waits for. */
  async execute(
    runId: string,
    phase: Phase,
    shutdown: AbortSignal,
    stepAside?: () => void,
  ): Promise<void> {
    if (shutdown.aborted) return;
    const spec = await this.gateway.claim(runId, phase).catch((error: unknown) => {
      // If it is still queued, it is offered again.
      this.host.logger.warn({ runId, phase, error: messageOf(error) }, 'A claim failed');
      return null;
    });
    if (spec === null) return;
    if (spec.phase === 'plan' && spec.findsDrift) stepAside?.();
    const logger = this.host.logger.child({ runId, phase, dir: spec.project.dir });
    const watch = watchRun(spec, this.gateway, shutdown, logger);
    const transcript = new Transcript();
    try {
      logger.info('Run started');
      const live = new LiveLog(spec.lease, this.gateway, logger);
      const report = await this.perform(spec, watch.stop, live, transcript).finally(() =>
        live.close(),
      );
      if (interruptionOf(watch.stop) === 'lease-lost') throw new LeaseLostError();
      if (interruptionOf(watch.stop) === 'shutdown') return await this.gateway.release(spec.lease);
      await deliverReport(this.gateway, spec.lease, report, logger);
      logger.info({ outcome: report.result.outcome }, 'Run finished');
    } catch (error) {
      if (!(error instanceof LeaseLostError)) throw error;
      logger.info('Run dropped, because its lease was lost');
    } finally {
      watch.end();
      await transcript.close();
    }
  }

  private async perform(
    spec: RunSpec,
    stop: AbortSignal,
    live: LiveLog,
    transcript: Transcript,
  ): Promise<RunReport> {
    const { host, gateway } = this;
    let run: Run | undefined;
    try {
      run = await Run.open(host, spec, stop, live, transcript);
      if (spec.phase === 'plan') {
        const result = spec.hooks
          ? await runHooks(run, spec.hooks, gateway)
          : isRecovery(spec.operation)
            ? await previewRecovery(run, spec, spec.operation, gateway)
            : spec.operation
              ? await previewOperation(run, spec, spec.operation, gateway)
              : await makePlan(run, spec, gateway);
        // A last step may end well in spite of a breach.
        if (!('output' in result)) run.confinement.watchdog.breached.throwIfAborted();
        return { phase: 'plan', result, ...run.logs() };
      }
      const result = await applyPlan(run, spec, gateway);
      return { phase: 'apply', result, ...run.logs() };
    } catch (error) {
      return faultReport(spec, run, error, run?.stop ?? stop);
    } finally {
      await run?.close().catch((error: unknown) => {
        const { runId } = spec.lease;
        host.logger.error({ runId, error: messageOf(error) }, 'A workspace could not be wiped');
      });
    }
  }
}

function faultReport(
  spec: RunSpec,
  run: Run | undefined,
  error: unknown,
  stop: AbortSignal,
): RunReport {
  if (spec.phase === 'plan' && error instanceof LeaseLostError) throw error;
  const reason = explainFault(error, stop);
  const output = run?.redactor.redact(reason) ?? reason;
  const { log = '', shownLog = '', refusals } = run?.logs() ?? {};
  const ended = (text: LogText) => joinTexts([text, `${output}\n`]);
  const logs = { log: ended(log), shownLog: ended(shownLog), refusals };
  if (spec.phase === 'apply') {
    const outcome = run?.hasStartedSteps ? 'unknown' : 'not-started';
    return { phase: 'apply', result: { ...notStarted(output), outcome }, ...logs };
  }
  return { phase: 'plan', result: { outcome: failureOutcome(stop), output }, ...logs };
}
