import { z } from 'zod';
import { parseJson } from '#core/json';
import type { CommandResult } from '#sandbox/sandbox';
import { howItEnded } from '../run/faults.js';
import { couldNotRun, type Verdict } from './verdict.js';

const messages = z.array(z.object({ msg: z.string() })).default([]);
const reportSchema = z.array(
  z.object({
    namespace: z.string(),
    successes: z.number(),
    failures: messages,
    warnings: messages,
    exceptions: messages,
  }),
);

/** Ours come last, so that no `extra_args` can change the form of the report. */
export function conftestArgs(policyDir: string, showFile: string, extra: string[]): string[] {
  const report = ['--no-color', '--output=json', '--quiet=false'];
  return ['test', '--policy', policyDir, showFile, ...extra, ...report];
}

/** conftest exits with 1 both for a failure and for a policy that does not compile. */
export function conftestVerdict({ exitCode, output, captured }: CommandResult): Verdict {
  const report = reportSchema.safeParse(parseJson(captured ?? '')).data;
  if (!report || exitCode === null) {
    return couldNotRun(output, `conftest ${exitCode ? howItEnded(exitCode) : 'gave no report'}.`);
  }
  const lines = (key: 'failures' | 'warnings' | 'exceptions', label: string) =>
    report
      .flatMap((one) => one[key].map(({ msg }) => `${label} - ${one.namespace} - ${msg}`))
      .toSorted();
  const failures = lines('failures', 'FAIL');
  const found = [...failures, ...lines('warnings', 'WARN'), ...lines('exceptions', 'EXCP')];
  if (found.length === 0 && report.every(({ successes }) => successes === 0)) {
    return couldNotRun(
      'conftest found no deny, violation or warn rule in this set. Put the rules in package main,',
      'or give the policy_check step --namespace or --all-namespaces in extra_args.',
    );
  }
  const outcome = failures.length > 0 || exitCode !== 0 ? 'failed' : 'passed';
  return { outcome, output: found.join('\n') };
}

/** `said` is the output of `conftest --version`. */
export function versionProblem(wanted: string, said: string): string | null {
  const [, installed = 'unknown'] = /^Conftest: v?(\S+)/m.exec(said) ?? [];
  if (installed === wanted) return null;
  return (
    `conftest_version asks for ${wanted}, and the worker's conftest gives its version as ` +
    `${installed}. Install that release, or remove conftest_version from the repo config.`
  );
}
