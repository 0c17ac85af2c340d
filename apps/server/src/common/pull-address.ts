export interface PullAddress {
  /** `host/owner/name` */
  repoId: string;
  number: number;
}

export function proposalIdOf(pull: PullAddress): string {
  return `${pull.repoId}#${pull.number}`;
}

export function ownedBy(pull: PullAddress): PullAddress & { proposalId: string } {
  return { proposalId: proposalIdOf(pull), repoId: pull.repoId, number: pull.number };
}

/** A drift fix has a negative number, which no pull request can have. */
export function isDriftFix({ number }: Pick<PullAddress, 'number'>): boolean {
  return number < 0;
}

/** What people call it. */
export function pullName(number: number): string {
  return isDriftFix({ number }) ? `Drift fix ${-number}` : `#${number}`;
}
