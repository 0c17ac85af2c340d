import type { Blocker } from '#core/gate/blocker';
import type { ChangeCounts } from '#core/plan-review';
import type { PlanCause } from '#core/states';
import type { Wait } from '../../locks/lock-rules.js';
import type { Plan } from '../../plans/plan.entity.js';
import { blockerText } from './blocker-text.js';
import { planCaveats } from './caveats.js';
import { asDiff, cutPlan, outputBlock, wholeOutputHint } from './excerpts.js';
import { fitComment, type Section } from './fit-comment.js';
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

export interface PlanEntry {
  plan: Pick<
    Plan,
    | 'dir'
    | 'workspace'
    | 'name'
    | 'projectKey'
    | 'reason'
    | 'status'
    | 'preview'
    | 'args'
    | 'verified'
    | 'review'
    | 'failure'
  >;
  runId: string | null;
  url?: string;
  requiredApprovals: number;
  carriedFrom: string[];
  /** What is already known to block its apply, whatever reviewers say. */
  warnings: Blocker[];
  /** What its policies said, as finished Markdown of bounded length. */
  policies?: string;
}

export interface PlanReport {
  headSha: string;
  causes: PlanCause[];
  configWarnings: string[];
  entries: PlanEntry[];
  wait: Wait | null;
  caveats: string[];
  /** Who asked, if no comment on the pull shows it. */
  clickedBy?: string;
}

const LINES_BEFORE_FOLDING = 60;

const CAUSES: Record<PlanCause, string | null> = {
  autoplan: null,
  base: 'the base branch changed its inputs',
  config: "the server's configuration changed",
  state: 'the state was written',
  dependency: 'a project that it depends on was applied',
  lock: 'its locks are now free',
  resolved: 'an earlier apply was resolved',
};

export function countsLine(counts: ChangeCounts): string {
  const parts = [
    counts.import > 0 && `${counts.import} to import`,
    `${counts.add} to add`,
    `${counts.change} to change`,
    `${counts.destroy} to destroy`,
    counts.forget > 0 && `${counts.forget} to forget`,
  ];
  return `Plan: ${parts.filter(Boolean).join(', ')}.`;
}

export function planComment(report: PlanReport, say: Say, limit: number): string {
  const { entries, wait } = report;
  const causes = report.causes.flatMap((cause) => CAUSES[cause] ?? []);
  const kind = entries.some(({ plan }) => plan.preview) ? 'Preview' : 'Plan';
  const opening = paragraphs(
    `## ${kind} for ${counted(entries.length, 'project')} at ${shortSha(report.headSha)}`,
    causes.length > 0 && `Planned again because ${causes.join(', and ')}.`,
    report.clickedBy !== undefined && `Asked for by ${code(report.clickedBy)} in the console.`,
    wait && waitText(wait),
    bullets(report.configWarnings),
    ...report.caveats,
  );
  const sections = entries
    .toSorted((a, b) => rank(a) - rank(b))
    .map((entry) => section(entry, report, say));
  return fitComment({ opening, sections, closing: nextStep(report, say) }, limit);
}

function waitText({ behind }: Wait): string {
  const holders = [...new Set(behind.map(({ holder }) => `#${holder}`))];
  return `**Waiting for locks held by ${listed(holders)}.** This pull is number ${placeOf({ behind })} in line.`;
}

export function placeOf({ behind }: Pick<Wait, 'behind'>): number {
  return Math.max(1, ...behind.map(({ place }) => place));
}

/** Errors, then destroys, then other changes, then the rest. */
function rank({ plan }: PlanEntry): number {
  if (plan.status === 'failed') return 0;
  if ((plan.review?.counts.destroy ?? 0) > 0) return 1;
  return plan.status === 'ready' ? 2 : 3;
}

function section(entry: PlanEntry, report: PlanReport, say: Say): Section {
  const { plan } = entry;
  const title = paragraphs(`### ${projectTitle(plan)}`, link('Open in the console', entry.url));
  const urgent = rank(entry) <= 1;
  if (!plan.review) {
    const output = plan.failure ?? '';
    const detail = {
      length: output.length,
      render: (room: number) => outputBlock(output, room, entry.runId),
    };
    return plan.status === 'failed'
      ? { summary: paragraphs(title, '**Plan failed.**'), detail, urgent }
      : { summary: paragraphs(title, '**Plan cancelled.**'), urgent };
  }

  const changes = plan.status !== 'no-changes';
  const summary = paragraphs(
    title,
    `**${changes ? countsLine(plan.review.counts) : 'No changes.'}**`,
    bullets([...dangers(entry, say), ...notes(entry, report)]),
    entry.policies,
  );
  const text = asDiff(plan.review.text);
  const render = (room: number) => {
    const shown = cutPlan(text, room);
    const block = paragraphs(fenced(shown, 'diff'), shown !== text && wholeOutputHint(entry.runId));
    return !changes || shown.split('\n').length > LINES_BEFORE_FOLDING
      ? folded('Show output', block)
      : block;
  };
  return {
    summary,
    urgent,
    detail: text.trim() === '' ? undefined : { length: text.length, render },
  };
}

function dangers({ plan, warnings }: PlanEntry, say: Say): string[] {
  const named = (action: string, verb: string) => {
    const resources = plan.review?.resources.filter((resource) => resource.action === action) ?? [];
    return resources.length > 0
      ? [`:warning: **${verb}** ${listed(resources.map(({ address }) => code(address)))}`]
      : [];
  };
  return [
    ...named('delete', 'Destroys'),
    ...named('replace', 'Replaces'),
    ...planCaveats(plan),
    ...warnings.map((warning) => blockerText(warning, plan, say)),
  ];
}

function notes({ plan, carriedFrom }: PlanEntry, { wait }: PlanReport): string[] {
  const lock = wait?.behind.find(({ key }) => key === plan.projectKey);
  return [
    lock && `Locked by #${lock.holder}.`,
    plan.args.length > 0 && `Arguments: ${code(plan.args.join(' ').slice(0, 1000))}`,
    carriedFrom.length > 0 &&
      `The same plan was approved before: the approval by ${listed(carriedFrom.map(code))} carries over.`,
    `Chosen because ${plan.reason}.`,
  ].filter((note) => typeof note === 'string');
}

function nextStep({ entries }: PlanReport, say: Say): string {
  const next = (text: string) => `---\n**Next:** ${text}`;
  if (entries.some(({ plan }) => plan.preview)) {
    return next(
      'wait. A preview cannot be applied; when the locks are free, this pull is planned again by itself. An approval given now carries over if that plan is the same.',
    );
  }
  if (entries.some(({ plan }) => !plan.review))
    return next(`mend what failed and push, or comment ${say('plan')}.`);
  const ready = entries.filter(({ plan }) => plan.status === 'ready');
  if (ready.length === 0) return next('there is nothing to apply here.');
  const missing = Math.max(
    ...ready.map((entry) => entry.requiredApprovals - entry.carriedFrom.length),
  );
  const approve =
    missing > 0 &&
    `get ${missing === 1 ? 'an approval' : `${missing} approvals`} from someone with write access, as a review of this pull or the comment ${say('approve')}; then `;
  const one = ready.length > 1 ? `, or for one project, say, ${say('apply', ready[0]?.plan)}` : '';
  return next(
    `${ready.some(({ warnings }) => warnings.length > 0) ? 'deal with what blocks above; ' : ''}${approve || ''}comment ${say('apply')}${one}.`,
  );
}
