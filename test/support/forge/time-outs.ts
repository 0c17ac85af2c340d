import { vi } from 'vitest';
import { type CallMatch, type FaultProxy, matches } from './fault-proxy.js';

const FORGE_TIMEOUT_MS = 30_000;

/**
 * Makes chosen calls of a server in this process time out at once. The forge gets them only with
 * `carryOut`, when the server has long given up. Restore Vitest's mocks afterwards.
 */
export function timeOutCalls(api: FaultProxy) {
  const wanted: { match: CallMatch; hits: number }[] = [];
  const late: (() => Promise<unknown>)[] = [];
  const deadlines: AbortController[] = [];
  const realTimeout = AbortSignal.timeout.bind(AbortSignal);
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    if (ms !== FORGE_TIMEOUT_MS) return realTimeout(ms);
    const deadline = new AbortController();
    deadlines.push(deadline);
    return deadline.signal;
  });
  api.front = {
    async answer(call, _etag, forward) {
      const entry = wanted.find(({ match, hits }) => hits === 0 && matches(match, call));
      if (!entry) return forward();
      entry.hits++;
      late.push(forward);
      const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
      for (const deadline of deadlines.splice(0)) deadline.abort(reason);
      return { status: 504, headers: {}, body: '' };
    },
  };

  return {
    add(match: CallMatch): { readonly hits: number } {
      const entry = { match, hits: 0 };
      wanted.push(entry);
      return entry;
    },
    async carryOut(): Promise<void> {
      for (const forward of late.splice(0)) await forward();
    },
  };
}
