import type { Logger } from 'pino';
import { TooLargeError, type Lease, type RunGateway, type RunReport } from '#core/run-gateway';
import { retryUntilTaken } from './retry.js';

/** About two minutes. */
const PLAN_ATTEMPTS = 17;
const KEPT_CHARACTERS = 20_000;
const KEPT_RESOURCES = 1000;

/** A plan that goes unreported is run again. An apply's report is the only one there will be. */
export async function deliverReport(
  gateway: RunGateway,
  lease: Lease,
  whole: RunReport,
  logger: Logger,
): Promise<void> {
  let report = whole;
  const send = () =>
    gateway.finish(lease, report).catch((error: unknown) => {
      if (error instanceof TooLargeError) report = inBrief(whole, error.message);
      throw error;
    });
  await retryUntilTaken(send, logger, whole.phase === 'apply' ? Infinity : PLAN_ATTEMPTS);
}

/** An apply keeps its outcome. A plan fails, as nobody could review a part of it. */
function inBrief(report: RunReport, why: string): RunReport {
  const note = `The whole report was too large. ${why}`;
  const endOf = (text: string) => `${note}\n\n${text.slice(-KEPT_CHARACTERS)}`;
  const logs = { log: endOf(report.log), shownLog: endOf(report.shownLog) };
  if (report.phase === 'plan') {
    return { phase: 'plan', ...logs, result: { outcome: 'failed', output: note } };
  }
  const { output, completed } = report.result;
  const brief = { output: endOf(output), completed: completed.slice(0, KEPT_RESOURCES) };
  return { phase: 'apply', ...logs, result: { ...report.result, ...brief } };
}
