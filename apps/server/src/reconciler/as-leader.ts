/**
 * A task for a loop that looks at least every `tickMs`: it runs `pass` as soon as this server has
 * become the leader, and then after each `pauseMs`.
 */
export function asLeader(
  pass: () => Promise<void>,
  options: { pauseMs: number; tickMs: number; isLeader: () => boolean },
): { pauseMs: number; look: () => Promise<void> } {
  const looksPerPass = Math.ceil(options.pauseMs / options.tickMs);
  let looks = 0;
  return {
    pauseMs: options.pauseMs / looksPerPass,
    look: async () => {
      if (!options.isLeader()) looks = 0;
      else if (looks++ % looksPerPass === 0) await pass();
    },
  };
}
