import { messageOf, UserError } from '#core/errors';
import { LeaseLostError } from '#core/run-gateway';
import { LimitError } from '#core/run-limits';
import { SealBrokenError } from '#seal/cipher';
import { failureOutcome } from './interruption.js';

export function explainFault(error: unknown, stop: AbortSignal): string {
  if (stop.aborted) return `The run ${howInterrupted(stop)}.`;
  if (error instanceof UserError) return error.message;
  if (error instanceof LeaseLostError) {
    return 'The worker was out of touch for too long before it began, so it changed nothing. Plan again.';
  }
  if (error instanceof SealBrokenError) {
    return 'The stored plan is not the one that was sealed: it was changed, damaged or swapped. Plan again.';
  }
  return `The worker could not carry out the run: ${messageOf(error)}`;
}

export function howInterrupted(stop: AbortSignal): string {
  if (stop.reason instanceof LimitError) return `was stopped because it ${stop.reason.excess}`;
  return failureOutcome(stop) === 'timed-out' ? 'timed out' : 'was stopped';
}

export function howItEnded(exitCode: number | null): string {
  return exitCode === null ? 'was killed by a signal' : `failed with exit code ${exitCode}`;
}
