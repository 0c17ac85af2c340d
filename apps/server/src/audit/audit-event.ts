export type AuditAction =
  | 'server.start'
  | 'store.restore'
  | 'store.move'
  | 'pull.open'
  | 'pull.push'
  | 'pull.retarget'
  | 'pull.close'
  | 'pull.merge'
  | 'pull.automerge'
  | 'pull.unapplied'
  | 'pull.finish'
  | 'queue.check'
  | 'pull.problem'
  | 'fix.start'
  | 'fix.end'
  | 'command'
  | 'hooks.request'
  | 'hooks.finish'
  | 'plan.request'
  | 'plan.finish'
  | 'plan.publish'
  | 'plan.void'
  | 'approval.give'
  | 'approval.carry-over'
  | 'approval.end'
  | 'policy.approve'
  | 'policy.clear'
  | 'lock.take'
  | 'lock.wait'
  | 'lock.release'
  | 'apply.request'
  | 'apply.verify'
  | 'apply.start'
  | 'apply.finish'
  | 'run.cancel'
  | 'run.lose'
  | 'drift.request'
  | 'drift.check'
  | 'network.deny'
  | 'project.resolve'
  | 'project.move'
  | 'project.abandon'
  | 'state.write'
  | 'state.restore'
  | 'state.move-in'
  | 'state.download'
  | 'identity.mint'
  | 'identity.key'
  | 'key.rotate'
  | 'lock.promote'
  | 'freeze.set'
  | 'freeze.lift'
  | 'session.start'
  | 'session.end'
  | 'token.create'
  | 'token.revoke'
  | 'access.deny';

/** Who acted, and by which way in. */
export interface Origin {
  actor: string;
  source: 'comment' | 'console' | 'api' | 'forge' | 'worker' | 'system';
}

export function isClick({ source }: Origin): boolean {
  return source === 'console' || source === 'api';
}

export const SYSTEM: Origin = { actor: 'planlock', source: 'system' };
export const WORKER: Origin = { actor: 'planlock', source: 'worker' };

export interface AuditSubject {
  repo?: string;
  pull?: number;
  dir?: string;
  workspace?: string;
  project?: string;
  commit?: string;
  plan?: string;
  run?: string;
}

export interface AuditEntry extends Origin {
  action: AuditAction;
  /** `ok`, `refused`, or how the run ended. */
  outcome: string;
  subject: AuditSubject;
  details?: object;
}

export interface AuditEvent extends AuditEntry {
  /** Counts from 1 without gaps. */
  seq: number;
  time: string;
  /** The hash of the event before. */
  previous: string;
}

export interface ChainHead {
  seq: number;
  hash: string;
}

export const EMPTY_CHAIN: ChainHead = { seq: 0, hash: '0'.repeat(64) };
