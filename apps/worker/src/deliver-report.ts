import type { Logger } from 'pino';
import { readText, type LogText } from '#core/log-text';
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
    gateway.finish(lease, report).catch(async (error: unknown) => {
      if (error instanceof TooLargeError) report = await inBrief(whole, error.message);
      throw error;
    });
  await retryUntilTaken(send, logger, whole.phase === 'apply' ? Infinity : PLAN_ATTEMPTS);
}

/** An apply keeps its outcome. A plan fails, as nobody could review a part of it. */
async function inBrief(report: RunReport, why: string): Promise<RunReport> {
  const note = `The whole report was too large. ${why}`;
  const endOf = async (text: LogText) => `${note}\n\n${await readText(text, KEPT_CHARACTERS)}`;
  const logs = { log: await endOf(report.log), shownLog: await endOf(report.shownLog) };
  if (report.phase === 'plan') {
    return { phase: 'plan', ...logs, result: { outcome: 'failed', output: note } };
  }
  const { output, completed } = report.result;
  const brief = { output: await endOf(output), completed: completed.slice(0, KEPT_RESOURCES) };
  return { phase: 'apply', ...logs, result: { ...report.result, ...brief } };
}
