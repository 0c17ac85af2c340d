import { head } from '#core/cut-text';
import type { PolicyResult } from '#core/policy';
import { plainText, type Redactor } from '#review/redactor';
import { howItEnded } from '../run/faults.js';

const MAX_OUTPUT = 16_000;
const WORST_FIRST = ['error', 'failed', 'passed'] as const;

/** Atlantis's signs of a failure, but `FAIL` may start any line. */
const REPORTS_FAILURE = /^FAIL|[1-9]\d* failure|failures": \[/m;

/** Not redacted. A plan chooses what is secret, so redaction must come after the decision. */
export type Verdict = Pick<PolicyResult, 'outcome' | 'output'>;

export const couldNotRun = (...lines: string[]): Verdict => ({
  outcome: 'error',
  output: lines
    .map((line) => line.trim())
    .join('\n')
    .trim(),
});

/** A step that breaks without naming a failure has checked nothing, and so cannot be approved. */
export function customVerdict(exitCode: number | null, raw: string): Verdict {
  const output = plainText(raw).trim();
  if (exitCode !== null && REPORTS_FAILURE.test(output)) return { outcome: 'failed', output };
  if (exitCode === 0) return { outcome: 'passed', output };
  return couldNotRun(output, `The step ${howItEnded(exitCode)}, and reported no policy failure.`);
}

/** All that the steps said of one set, as it may leave the worker. */
export function resultOf(set: string, verdicts: Verdict[], redactor: Redactor): PolicyResult {
  const outcome = WORST_FIRST.find((worst) => verdicts.some((one) => one.outcome === worst));
  if (outcome === undefined) {
    const output =
      'No step of the policy_check stage checked this set. Add the policy_check step or, with ' +
      'custom_policy_check, a run step for each set.';
    return { set, outcome: 'error', output };
  }
  const whole = plainText(verdicts.map(({ output }) => output).join('\n'));
  const redacted = redactor.redact(whole);
  const output =
    redacted.length > MAX_OUTPUT ? `${head(redacted, MAX_OUTPUT)}\n... cut to fit.` : redacted;
  return { set, outcome, output, ...(output !== whole && { cut: true }) };
}
