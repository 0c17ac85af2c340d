import type { Logger } from 'pino';
import { messageOf } from '#core/errors';
import { LeaseLostError, type RunGateway, type RunSpec } from '#core/run-gateway';
import { LimitError } from '#core/run-limits';

const HEARTBEAT_MS = 1000;
const INTERRUPTIONS = ['stopped', 'timed-out', 'shutdown', 'lease-lost'] as const;

/** The last two never reach an apply. */
export type Interruption = (typeof INTERRUPTIONS)[number];

export function interruptionOf(stop: AbortSignal): Interruption | null {
  return INTERRUPTIONS.find((interruption) => interruption === stop.reason) ?? null;
}

export function failureOutcome(stop: AbortSignal): 'failed' | 'timed-out' | 'stopped' {
  if (!stop.aborted || stop.reason instanceof LimitError) return 'failed';
  return interruptionOf(stop) === 'timed-out' ? 'timed-out' : 'stopped';
}

/** Keeps the lease alive until `end`, and aborts `stop` with the first reason to interrupt the run. */
export function watchRun(
  spec: RunSpec,
  gateway: RunGateway,
  shutdown: AbortSignal,
  logger: Logger,
): { stop: AbortSignal; end(): void } {
  const controller = new AbortController();
  const interrupt = (reason: Interruption) => controller.abort(reason);
  const interruptPlan = (reason: Interruption) => spec.phase === 'plan' && interrupt(reason);
  const deadline = performance.now() + (spec.timeoutMs ?? Infinity);

  let beating = false;
  const beat = async () => {
    if (performance.now() >= deadline) interrupt('timed-out');
    if (beating) return;
    beating = true;
    try {
      if ((await gateway.heartbeat(spec.lease)) === 'stop') interrupt('stopped');
    } catch (error) {
      if (error instanceof LeaseLostError) interruptPlan('lease-lost');
      else logger.warn({ error: messageOf(error) }, 'A heartbeat failed');
    } finally {
      beating = false;
    }
  };
  const timer = setInterval(() => void beat(), HEARTBEAT_MS);

  const onShutdown = () => void interruptPlan('shutdown');
  if (shutdown.aborted) onShutdown();
  shutdown.addEventListener('abort', onShutdown);
  return {
    stop: controller.signal,
    end() {
      clearInterval(timer);
      shutdown.removeEventListener('abort', onShutdown);
    },
  };
}
