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
