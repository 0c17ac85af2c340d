import type { Blocker } from '#core/gate/blocker';
import { isRecovery } from '#core/operation';
import { dependencyName } from '#projects/order';
import { lastStep } from './after-merge-text.js';
import { code, listed, paragraphs, type Say } from './markdown.js';
import { laterText } from './order-text.js';
import type { PlanEntry, PlanReport } from './plan-report.js';

/** The end of a plan comment: what its reader should do. */
export function nextSteps(report: PlanReport, say: Say): string {
  const due = report.entries.filter(({ plan, waitsFor }) => plan.preview || !waitsFor?.length);
  const later = report.entries.filter((entry) => !due.includes(entry));
  if (later.length === 0) return nextStep(report, say);
  return paragraphs(
    due.length > 0
      ? nextStep({ ...report, entries: due }, say)
      : '---\n**Next:** apply what is waited for.',
    laterText(
      later.map(({ plan }) => dependencyName(plan)),
      say,
      later.every(({ trigger = 'command' }) => trigger !== 'command'),
    ),
  );
}

function nextStep({ entries }: PlanReport, say: Say): string {
  const next = (text: string) => `---\n**Next:** ${text}`;
  if (entries.some(({ plan }) => plan.preview)) {
    return next(
      'wait. A preview cannot be applied; when the locks are free, this pull is planned again by itself. An approval given now carries over if that plan is the same.',
    );
  }
  const failed = entries.filter(({ plan }) => !plan.review);
  if (failed.some(({ plan }) => !isRecovery(plan.operation)))
    return next(`mend what failed and push, or comment ${say('plan')}.`);
  if (failed.length > 0) {
    return next(
      `nothing was changed. Deal with the cause and repeat the \`recover\` command, or comment ${say('plan')} to bring the plan back.`,
    );
  }
  if (entries.some(({ warnings }) => warnings.some(({ kind }) => kind === 'directory-deleted')))
    return next('choose above whether to destroy or to abandon what this pull deletes.');
  if (entries.some(({ warnings }) => warnings.some(({ kind }) => kind === 'mock-outputs')))
    return next('apply what the mock outputs stand for, in this pull or another.');
  const ready = entries.filter(({ plan }) => plan.status === 'ready');
  const warnings = entries.flatMap((entry) =>
    entry.plan.status === 'ready' ? entry.warnings : entry.warnings.filter((one) => 'rule' in one),
  );
  if (ready.length + warnings.length === 0) return next('there is nothing to apply here.');
  const rulesOf = (kind: Blocker['kind']) => [
    ...new Set(warnings.flatMap((one) => (one.kind === kind && 'rule' in one ? one.rule : []))),
  ];
  const blocked = rulesOf('hazard-blocked');
  if (blocked.length > 0) {
    return next(
      `change the code and push. No approval can unblock a plan with ${blocked.map(code).join(', ')}.`,
    );
  }

  const moved = warnings.some(({ kind }) => kind === 'state-moved');
  const toAccept = [...rulesOf('hazard-not-accepted'), ...(moved ? ['state-moved'] : [])];
  if (ready.length === 0)
    return next(`there is nothing to apply, but ${approvalStep(0, toAccept, say)}.`);
  const missing = Math.max(
    ...ready.map((entry) => entry.requiredApprovals - entry.carriedFrom.length),
  );
  const last = applySteps(ready, say);
  const steps = [
    warnings.some(({ kind }) => kind !== 'hazard-not-accepted' && kind !== 'state-moved') &&
      'deal with what blocks above',
    approvalStep(missing, toAccept, say),
    `${last}.`,
  ];
  return next(steps.filter(Boolean).join('; then '));
}

function applySteps(ready: PlanEntry[], say: Say): string {
  const typed = ready.filter(({ trigger = 'command' }) => trigger === 'command');
  const other = ready.find((entry) => !typed.includes(entry))?.trigger;
  if (!other) {
    const one =
      typed.length > 1 ? `, or for one project, say, ${say('apply', typed[0]?.plan)}` : '';
    return `${lastStep('command', say)}${one}`;
  }
  if (typed.length === 0) return lastStep(other, say);
  const names = listed(typed.map(({ plan }) => code(dependencyName(plan))));
  return `${lastStep('command', say)} for ${names}. For the rest, ${lastStep(other, say)}`;
}

function approvalStep(missing: number, toAccept: string[], say: Say): string | false {
  const get = `get ${missing === 1 ? 'an approval' : `${missing} approvals`} from ${missing === 1 ? 'someone' : 'people'} with write access`;
  if (toAccept.length === 0) {
    return missing > 0 && `${get}, as a review of this pull or the comment ${say('approve')}`;
  }
  const accept = `the comment ${say('approve', undefined, `--accept ${toAccept.join(',')}`)}`;
  return missing > 0
    ? `${get}. If what is flagged above is meant, an approver has to accept it with ${accept}, which also approves`
    : `if what is flagged above is meant, an approver has to accept it with ${accept}`;
}
