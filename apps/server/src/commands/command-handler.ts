import type { Command, CommandName } from '#core/command';
import type { Notice } from '#core/notice';
import type { Origin } from '../audit/audit-event.js';
import type { Transaction } from '../database/database.js';
import type { Surveyed } from '../planning/surveyor.js';

export interface CommandRequest<C = Command> {
  view: Surveyed;
  command: C;
  /** Someone with write access. */
  origin: Origin;
  /** Plans published in later comments are out of its reach. */
  commentId: number;
  /** For the batch that it may start. */
  batchId: string;
  /** A lock to release even if its project has left the pull. */
  lockKey?: string;
  /** For an apply that nobody typed: the only plans that it means. */
  planIds?: string[];
}

/** Changes our records. Returns the reply, or null if a batch's report will be the reply. */
export type Effect = (tx: Transaction) => Promise<Notice | null>;

/** Replies that mean that the command was not carried out. */
export function isRefusal(notice: Notice): boolean {
  if (notice.kind === 'approval')
    return notice.answers.every(({ outcome }) => outcome !== 'approved');
  if (notice.kind === 'policy-approval')
    return notice.answers.every(({ outcome }) => outcome !== 'approved' && outcome !== 'cleared');
  if (notice.kind === 'abandonment')
    return notice.answers.every(({ outcome }) => outcome !== 'agreed');
  return !['cancelled', 'resolved', 'released', 'versions'].includes(notice.kind);
}

export function reply(notice: Notice): Effect {
  return () => Promise.resolve(notice);
}

/** The reply to a command that needs the pull's projects, when they cannot be had. */
export function withoutSurvey({ problem }: Surveyed, command: CommandName): Effect {
  return reply(problem ? { kind: 'problem', problem } : { kind: 'pull-closed', command });
}
