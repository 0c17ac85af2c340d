import { BOT, type SeenComment } from '../support/forge/driver.js';
import { type Call, projectOf, ticketsIn } from './witness.js';

/** What people did to a pull, and what it shows. Times are taken just before each act. */
export interface PullHistory {
  number: number;
  comments: SeenComment[];
  /** The stand-in numbers reviews and comments from one sequence. */
  approvals: { id: number; at: number }[];
  /** When it was merged or closed. */
  endedAt: number;
}

export interface StateWrite extends Call {
  /** The engine makes a new one for each apply. */
  lockId: string | undefined;
}

export interface AuditEvent {
  action: string;
  outcome: string;
  subject: { pull?: number; dir?: string };
  details?: { comment?: number; locks?: unknown[] };
}

export interface History {
  pulls: PullHistory[];
  /** By provisioners, oldest first. */
  calls: Call[];
  /** To the state backend, oldest first. */
  writes: StateWrite[];
  /** Never evidence that all went well: it can only add violations. */
  audit: AuditEvent[];
}

const ANSWERS: Record<string, RegExp> = {
  plan: /^(## (Plan|Preview) for|\*\*Not planned)/,
  apply: /^(## Appl(y|ied)|\*\*Nothing to apply|\*\*Not run\.\*\* This pull is closed.*apply)/,
  resolve: /^\*\*(Resolved|Nothing to resolve|Not run\.\*\* That was written before)/,
};

const commandOf = ({ author, body }: SeenComment) =>
  author === BOT ? undefined : /^atlantis (\w+)/.exec(body)?.[1];

/** One reply answers one command: the oldest of its kind that came before it. */
export function unanswered(comments: SeenComment[]): SeenComment[] {
  const open: SeenComment[] = [];
  for (const comment of comments) {
    if (commandOf(comment)) open.push(comment);
    if (comment.author !== BOT) continue;
    const asked = open.findIndex((command) => ANSWERS[commandOf(command)!].test(comment.body));
    if (asked >= 0) open.splice(asked, 1);
  }
  return open;
}

export function commandsOf({ comments }: PullHistory): SeenComment[] {
  return comments.filter(commandOf);
}

export function findViolations(history: History): string[] {
  const rules = [appliedTwice, unapproved, lostCommands, lockBroken, lockTakenTwice, unaudited];
  return [...new Set(rules.flatMap((rule) => rule(history)))];
}

/** A later plan shows the ticket too, as the value that it replaces. */
function firstShown({ pulls }: History, ticket: string) {
  return pulls
    .flatMap((pull) => pull.comments.map((comment) => ({ pull, comment })))
    .filter(({ comment }) => comment.author === BOT && ticketsIn(comment.body).includes(ticket))
    .toSorted((a, b) => a.comment.id - b.comment.id)
    .at(0);
}

function appliedTwice({ calls, writes }: History): string[] {
  const calledAgain = calls.filter(
    (call) => calls.find(({ ticket }) => ticket === call.ticket) !== call,
  );
  const writtenAgain = writes.filter((write) =>
    writes.some(({ ticket, lockId }) => ticket === write.ticket && lockId !== write.lockId),
  );
  return [...calledAgain, ...writtenAgain].map(({ ticket }) => `${ticket} was applied twice`);
}

function unapproved(history: History): string[] {
  const wasApproved = ({ ticket, at }: Call) => {
    const shown = firstShown(history, ticket);
    return shown?.pull.approvals.some((review) => review.id > shown.comment.id && review.at < at);
  };
  return [...history.calls, ...history.writes]
    .filter((sighting) => !wasApproved(sighting))
    .map(({ ticket }) => `${ticket} was applied without approval`);
}

function lostCommands({ pulls, audit }: History): string[] {
  const timesRun = (id: number) =>
    audit.filter(({ action, details }) => action === 'command' && details?.comment === id).length;
  return pulls.flatMap((pull) => [
    ...unanswered(pull.comments).map(({ body }) => `#${pull.number}: "${body}" got no answer`),
    ...commandsOf(pull)
      .filter(({ id }) => timesRun(id) !== 1)
      .map(({ id, body }) => `#${pull.number}: "${body}" was run ${timesRun(id)} times`),
  ]);
}

/** A pull that has applied a project keeps it until it is merged or closed. */
function lockBroken(history: History): string[] {
  const holders = new Map<string, PullHistory>();
  return history.calls.flatMap(({ ticket, at }) => {
    const pull = firstShown(history, ticket)?.pull;
    if (!pull) return [];
    const project = projectOf(ticket);
    const holder = holders.get(project) ?? pull;
    holders.set(project, pull);
    return holder !== pull && holder.endedAt > at
      ? `#${pull.number} applied ${project} while #${holder.number} held it`
      : [];
  });
}

function lockTakenTwice({ audit }: History): string[] {
  const holders = new Map<string, number | undefined>();
  const violations: string[] = [];
  for (const { action, subject, details } of audit) {
    for (const lock of (details?.locks ?? []).map((key) => JSON.stringify(key))) {
      if (action === 'lock.release') holders.delete(lock);
      if (action !== 'lock.take') continue;
      if (holders.has(lock))
        violations.push(`#${subject.pull} took ${lock} while #${holders.get(lock)} held it`);
      holders.set(lock, subject.pull);
    }
  }
  return violations;
}

function unaudited(history: History): string[] {
  const starts = history.audit
    .filter(({ action, outcome }) => action === 'apply.start' && outcome === 'ok')
    .map(({ subject }) => `${subject.pull} ${subject.dir}`);
  return history.calls.flatMap(({ ticket }) => {
    const start = starts.indexOf(
      `${firstShown(history, ticket)?.pull.number} ${projectOf(ticket)}`,
    );
    if (start < 0) return `${ticket} was applied with no start in the audit log`;
    starts.splice(start, 1);
    return [];
  });
}
