import type { FixKind } from '#api/drift-fixes';
import { code, counted, listed } from '#core/comment/markdown';
import type { DriftCause, DriftFinding } from '#core/drift';
import { pullName } from '../common/pull-address.js';

const MOST_NAMED = 5;

export interface FixOffer {
  kind: FixKind;
  /** What it does beyond the fix. */
  warnings: string[];
}

/** Both fixes plan the whole project, so neither can be held to one finding. */
export function offersFor(findings: readonly DriftFinding[], branch: string): FixOffer[] {
  const of = (cause: DriftCause) => findings.filter((one) => one.cause === cause);
  const [outside, unapplied] = [of('outside'), of('unapplied')];
  const byHand = outside.filter(({ follows }) => follows === null);
  const offers: FixOffer[] = [];
  if (outside.length + unapplied.length > 0) {
    const warnings = undoneIn(of('open-pull'), branch);
    if (unapplied.length > 0) {
      warnings.unshift(
        `It applies changes that were merged into ${code(branch)} but never applied, to ${named(unapplied)}.`,
      );
    }
    offers.push({ kind: 'revert', warnings });
  }
  if (byHand.length + of('unrecorded').length > 0) {
    const warning = `It changes only the state. The code still differs for ${named(byHand)}, so the next apply undoes what was changed by hand there, unless you accept or ignore it in the code.`;
    offers.push({ kind: 'record', warnings: byHand.length > 0 ? [warning] : [] });
  }
  return offers;
}

function undoneIn(findings: DriftFinding[], branch: string): string[] {
  return [...new Set(findings.flatMap(({ pull }) => pull ?? []))].map((number) => {
    const own = findings.filter(({ pull }) => pull === number);
    return `It undoes what ${pullName(number)} has applied to ${named(own)}, unless that pull request is merged into ${code(branch)} first.`;
  });
}

function named(findings: DriftFinding[]): string {
  const names = findings.slice(0, MOST_NAMED).map(({ address }) => code(address));
  const more = findings.length - names.length;
  return listed(more > 0 ? [...names, counted(more, 'other')] : names);
}

/** For a fix whose plan is of a later commit than the check that led to it. */
export function movedOnWarning(branch: string): string {
  return `${code(branch)} has moved on since the drift was found. The plan also has whatever was merged since and not applied.`;
}

/** A custom plan step that drops `$COMMENT_ARGS` makes a normal plan. */
export const NOT_REFRESH_ONLY =
  '**This plan changes resources.** It should only record, but the workflow did not pass `-refresh-only` on to the engine.';
