import type { AuditSubject } from './audit-event.js';
import type { AuditIndexRow } from './audit-index.entity.js';

const LONGEST_KEY = 600;

interface Indexable {
  seq: number;
  time: string;
  actor: string;
  action: string;
  subject: AuditSubject;
}

/** Text as both databases index it and give it back: bounded, well-formed and without NUL. */
export function indexKey(text: string): string {
  return Buffer.from(text.slice(0, LONGEST_KEY)).toString().replaceAll('\0', '\uFFFD');
}

/** Forges ignore the case of user names. */
export function actorKey(actor: string): string {
  return indexKey(actor.toLowerCase());
}

/** The chain check compares stored rows with this, so a change here needs a migration. */
export function indexRowOf({ seq, time, actor, action, subject }: Indexable): AuditIndexRow {
  const optional = (text?: string) => (text === undefined ? null : indexKey(text));
  return {
    seq,
    at: Date.parse(time),
    actor: actorKey(actor),
    family: action.replace(/\..*/, ''),
    action,
    repo: optional(subject.repo),
    pull: subject.pull ?? null,
    dir: optional(subject.dir),
    project: optional(subject.project),
    plan: optional(subject.plan),
    run: optional(subject.run),
  };
}
