import { shortened } from '#core/comment/markdown';
import { rateFindings, type Hazard } from '#core/hazard';
import { isRecovery } from '#core/operation';
import type { PlanCause } from '#core/states';
import type { Part } from '#review/markdown/part';
import {
  headline,
  LINES_BEFORE_FOLDING,
  reviewAlerts,
  reviewParts,
} from '#review/markdown/review-markdown';
import { pullName } from '../../common/pull-address.js';
import type { Wait } from '../../locks/lock-rules.js';
import { overtakenText } from './after-merge-text.js';
import { blockerText } from './blocker-text.js';
import { planCaveats } from './caveats.js';
import { clickedBy } from './clicked-by.js';
import { asDiff, cutPlan, outputBlock, wholeOutputHint } from './excerpts.js';
import { fitComment, type Section } from './fit-comment.js';
import { frozenCaveats } from './frozen-text.js';
import { logPart } from './log-part.js';
import {
  bullets,
  code,
  counted,
  fenced,
  folded,
  link,
  listed,
  paragraphs,
  projectTitle,
  shortSha,
  type Say,
} from './markdown.js';
import { nextSteps } from './next-steps.js';
import { operationHeadline, operationOutcome, sharedOperationTitle } from './operation-text.js';
import { failedRemovalNote, removalNote, waitingNote } from './order-text.js';
import type { PlanEntry, PlanReport } from './plan-report.js';

const MOST_CONFIG_WARNINGS = 20;

const CAUSES: Record<PlanCause, string | null> = {
  autoplan: null,
  base: 'the base branch changed its inputs',
  config: 'its workflow, rules or engine changed',
  state: 'the state was written',
  dependency: 'a project that it depends on was applied',
  lock: 'its locks are now free',
  resolved: 'an earlier apply was resolved',
  merge: 'this pull was merged',
};

export function planComment(report: PlanReport, say: Say, limit: number): string {
  const { entries, wait } = report;
  const causes = report.causes.flatMap((cause) => CAUSES[cause] ?? []);
  const kind = entries.some(({ plan }) => plan.preview)
    ? 'Preview'
    : (sharedOperationTitle(entries.map(({ plan }) => plan)) ?? 'Plan');
  const unshown = report.configWarnings.length - MOST_CONFIG_WARNINGS;
  const shown = entries.filter((entry) => !report.hideUnchanged || !isUneventful(entry));
  const opening = paragraphs(
    `## ${kind} for ${counted(entries.length, 'project')} at ${shortSha(report.merge?.commitSha ?? report.headSha)}`,
    report.merge && overtakenText(report.merge),
    causes.length > 0 && `Planned again because ${causes.join(', and ')}.`,
    report.clickedBy !== undefined && `Asked for by ${clickedBy(report.clickedBy)}.`,
    wait && waitText(wait),
    bullets(report.configWarnings.slice(0, MOST_CONFIG_WARNINGS)),
    unshown > 0 && `The configuration has ${counted(unshown, 'more warning')}.`,
    ...report.caveats,
    shown.length < entries.length &&
      `No changes in ${counted(entries.length - shown.length, 'project')}.`,
  );
  const sections = shown
    .map((entry) => {
      const hazards = rateFindings(entry.plan.review?.findings ?? [], entry.severities);
      const { details = [], ...rest } = section(entry, hazards, report, say);
      return {
        ...rest,
        details: entry.quiet ? [] : [...details, ...logPart(entry.log, entry.runId)],
        rank: rank(entry, hazards),
      };
    })
    .toSorted((a, b) => a.rank - b.rank);
  return fitComment({ opening, sections, closing: nextSteps(report, say) }, limit);
}

function isUneventful({ plan, warnings }: PlanEntry): boolean {
  return plan.status === 'no-changes' && warnings.length === 0 && !plan.review?.findings?.length;
}

function waitText({ behind }: Wait): string {
  const holders = [...new Set(behind.map(({ holder }) => pullName(holder)))];
  return `**Waiting for locks held by ${listed(holders)}.** This pull is number ${placeOf({ behind })} in line.`;
}

export function placeOf({ behind }: Pick<Wait, 'behind'>): number {
  return Math.max(1, ...behind.map(({ place }) => place));
}

/** Errors, then destroys, then other dangers, then other changes, then the rest. */
function rank({ plan, warnings }: PlanEntry, hazards: Hazard[]): number {
  if (plan.status === 'failed') return 0;
  if ((plan.review?.counts.destroy ?? 0) > 0) return 1;
  if (hazards.length + warnings.length > 0) return 2;
  return plan.status === 'ready' ? 3 : 4;
}

function section(entry: PlanEntry, hazards: Hazard[], report: PlanReport, say: Say): Section {
  const { plan, runId } = entry;
  const title = paragraphs(`### ${projectTitle(plan)}`, link('Open in the console', entry.url));
  if (!plan.review) {
    if (plan.status !== 'failed') return { summary: paragraphs(title, '**Plan cancelled.**') };
    const output = plan.failure ?? '';
    const render = (room: number) => outputBlock(output, room, runId);
    return {
      summary: paragraphs(
        title,
        isRecovery(plan.operation) ? '**Preview failed.**' : '**Plan failed.**',
        operationOutcome(plan),
        failureNote(entry, say),
      ),
      details: [{ urgent: true, length: output.length, render }],
    };
  }

  const changes = plan.status !== 'no-changes';
  const brief = paragraphs(title, operationHeadline(plan) ?? headline(plan.review, changes));
  const summary = paragraphs(
    brief,
    bullets([
      ...reviewAlerts(plan.review, hazards),
      ...planCaveats(plan),
      ...frozenCaveats(plan.review?.frozenSecrets),
      ...entry.warnings.map((warning) => blockerText(warning, plan, say)),
      ...notes(entry, report),
    ]),
    entry.policies,
  );
  const parts = reviewParts(plan.review, hazards);
  const output = outputPart(plan.review.text, runId, !changes || parts.length > 0);
  return { summary, brief, details: [...parts, ...output] };
}

/** What the engine and custom steps printed. */
function outputPart(output: string, runId: string | null, alwaysFolded: boolean): Part[] {
  const text = asDiff(output);
  const render = (room: number) => {
    const shown = cutPlan(text, room);
    const block = paragraphs(fenced(shown, 'diff'), shown !== text && wholeOutputHint(runId));
    return alwaysFolded || shown.split('\n').length > LINES_BEFORE_FOLDING
      ? folded('Show output', block)
      : block;
  };
  return text.trim() === '' ? [] : [{ urgent: false, length: text.length, render }];
}

function failureNote({ plan, waitsFor = [] }: PlanEntry, say: Say): string | false {
  if (plan.removal && !plan.operation) return failedRemovalNote(plan, say);
  return waitsFor.length > 0 && waitingNote(waitsFor);
}

function notes({ plan, carriedFrom, waitsFor = [] }: PlanEntry, { wait }: PlanReport): string[] {
  const lock = wait?.behind.find(({ key }) => key === plan.projectKey);
  return [
    waitsFor.length > 0 && waitingNote(waitsFor),
    plan.removal && !plan.operation && removalNote(plan.removal, plan.status === 'no-changes'),
    lock && `Locked by ${pullName(lock.holder)}.`,
    plan.args.length > 0 && `Arguments: ${code(shortened(plan.args.join(' '), 1000))}`,
    carriedFrom.length > 0 &&
      `The same plan was approved before: the approval by ${listed(carriedFrom.map(code))} carries over.`,
    `Chosen because ${plan.reason}.`,
  ].filter((note) => typeof note === 'string');
}
