import { isAboutLock, isMoveOut, isRecovery, type Operation } from '#core/operation';
import type { ProjectRef } from '#core/project';
import { unresolvedCauseOf, type ApplyOutcome, type ApplySummary } from '#core/states';
import { dependencyName } from '#projects/order';
import { isClick, type ChainHead, type Origin } from '../../audit/audit-event.js';
import type { Refusal } from '../../runs/batch.entity.js';
import { blockerText, completedText } from './blocker-text.js';
import { clickedBy } from './clicked-by.js';
import { outputBlock } from './excerpts.js';
import { fitComment, type Section } from './fit-comment.js';
import { logPart } from './log-part.js';
import {
  bullets,
  code,
  counted,
  folded,
  link,
  paragraphs,
  projectTitle,
  type Say,
} from './markdown.js';
import { operationOutcome } from './operation-text.js';
import { laterText } from './order-text.js';
import { leftoversText, lockText, unresolvedAdvice, wordsOf } from './recovery-text.js';

export interface AppliedEntry {
  project: ProjectRef & { operation?: Operation | null };
  log?: string;
  runId: string;
  url?: string;
  apply: ApplySummary;
  output: string;
}

export interface ApplyReport {
  origin: Origin;
  applied: AppliedEntry[];
  refusals: Refusal[];
  /** No project of the pull is left to apply. */
  complete: boolean;
  /** Automerge follows. */
  merges?: boolean;
  auditHead: ChainHead;
}

type RankedSection = Section & { urgent: boolean };

const HEADLINES: Record<ApplyOutcome, string> = {
  applied: '**Applied.**',
  failed: '**Apply failed.**',
  'timed-out': '**Apply timed out** and was interrupted.',
  stopped: '**Apply was cancelled.**',
  'not-started': '**Apply refused** before the engine started. Nothing was changed.',
  'stale-state':
    '**Apply refused** by the engine: the state was written after this plan. Nothing was changed.',
  unknown:
    ':warning: **Outcome unknown.** The apply was cut off, and may have made changes that no state records.',
};

export function applyComment(report: ApplyReport, say: Say, limit: number): string {
  const done = report.applied
    .filter(({ apply }) => apply.outcome === 'applied')
    .map(({ project }) => dependencyName(project));
  const total = report.applied.length + report.refusals.length;
  const heading =
    report.applied.length === 0
      ? 'Apply refused'
      : `Applied ${done.length} of ${counted(total, 'project')}`;
  const waiting = report.refusals.filter(({ blockers }) =>
    blockers.some((one) => one.kind === 'dependency-pending' && done.includes(one.project)),
  );
  const sections = [
    ...report.applied.map((entry) => appliedSection(entry, say)),
    ...report.refusals.map((refusal) =>
      waiting.includes(refusal) ? waitingSection(refusal) : refusedSection(refusal, say),
    ),
  ].toSorted((a, b) => Number(b.urgent) - Number(a.urgent));
  const { seq, hash } = report.auditHead;
  const next = report.merges
    ? 'this pull is merged automatically.'
    : 'merge this pull. It holds its locks until then.';
  const closing = paragraphs(
    `---${report.complete ? `\n**Next:** ${next}` : ''}`,
    waiting.length > 0 &&
      `**Next:** ${laterText(
        waiting.map(({ project }) => dependencyName(project)),
        say,
      )}`,
    `Asked for by ${(isClick(report.origin) ? clickedBy : code)(report.origin.actor)}. Audit chain head: event ${seq}, ${code(hash)}`,
  );
  return fitComment({ opening: `## ${heading}`, sections, closing }, limit);
}

/** Its other blockers are about a plan that is about to be replaced. */
function waitingSection({ project }: Refusal): RankedSection {
  const text = '**Not applied yet.** It depends on what was just applied.';
  return { summary: paragraphs(`### ${projectTitle(project)}`, text), urgent: false };
}

function refusedSection({ project, blockers }: Refusal, say: Say): RankedSection {
  const reasons = bullets(blockers.map((blocker) => blockerText(blocker, project, say)));
  return { summary: paragraphs(`### ${projectTitle(project)}`, reasons), urgent: true };
}

function appliedSection(entry: AppliedEntry, say: Say): RankedSection {
  const { project, apply, output } = entry;
  const urgent = apply.outcome !== 'applied';
  const render = (room: number) => {
    const block = outputBlock(output, room, entry.runId);
    return urgent ? block : folded('Show output', block);
  };
  return {
    summary: paragraphs(
      `### ${projectTitle(project)}`,
      `${headline(apply)} ${aftermath(entry, say)}`,
      operationOutcome(project),
      leftoversText(apply),
      apply.stateLock && lockText(apply.stateLock, project, say),
      apply.stateLock === null && isAboutLock(project.operation) && 'The state is not locked now.',
      link('Open the log', entry.url),
    ),
    details:
      output.trim() === ''
        ? []
        : [{ urgent, length: output.length, render }, ...logPart(entry.log, entry.runId)],
    urgent,
  };
}

function headline({ outcome, stateLock }: ApplySummary): string {
  return outcome === 'not-started' && stateLock
    ? '**Apply refused**, as the state is locked. Nothing was changed.'
    : HEADLINES[outcome];
}

function aftermath({ project, apply, runId }: AppliedEntry, say: Say): string {
  const unresolved = unresolvedCauseOf(apply);
  if (unresolved) {
    const kept = apply.stateRescued
      ? `:warning: **The engine could not save its state**, so Planlock kept it with run ${code(runId)}. `
      : '';
    const done = apply.outcome === 'unknown' ? '' : `${completedText(apply)} `;
    return `${done}${kept}The lock stays, and nothing is applied to this project until it is resolved. ${unresolvedAdvice(unresolved, project, say, apply.stateLock !== undefined)} If this pull is closed, use any open one that has the directory.`;
  }
  if (apply.outcome === 'applied' && project.operation) return 'A plan follows.';
  if (apply.outcome === 'applied') return apply.completed.length > 0 ? completedText(apply) : '';
  if (apply.outcome === 'stale-state') return 'A new plan follows.';
  if (isRecovery(project.operation) && apply.stateLock) return '';
  if (isMoveOut(project.operation))
    return `To try again, comment ${say('plan', project)}. The new push needs its own approval.`;
  if (isRecovery(project.operation))
    return `To try again, comment ${say('recover', project, wordsOf(project.operation))}, which needs its own approval.`;
  const done = apply.outcome === 'not-started' ? '' : `${completedText(apply)} `;
  return `${done}The plan is spent. Comment ${say('plan', project)} to see what is left; the new plan needs its own approval.`;
}
