const SHARE_OF_SLOTS = 1 / 4;

/** The plan phase of the whole installation. */
export interface Pool {
  slots: number;
  /** Runs for pulls. */
  waiting: number;
  running: number;
  /** Runs for checks, queued or running. */
  checks: number;
}

/** How many more checks may start. They get a small share, and only of what is idle. */
export function roomForChecks({ slots, waiting, running, checks }: Pool): number {
  if (waiting > 0) return 0;
  const share = Math.max(1, Math.floor(slots * SHARE_OF_SLOTS));
  return Math.max(0, Math.min(share - checks, slots - running - checks));
}

/** How many checks have to give their run up: to a pull, or because no worker would ever take it. */
export function checksInTheWay({ slots, waiting, running, checks }: Pool): number {
  if (slots === 0) return checks;
  const free = Math.max(0, slots - running - checks);
  return Math.max(0, Math.min(checks, waiting - free));
}
