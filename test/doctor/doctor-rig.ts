import { join } from 'node:path';
import { expect } from 'vitest';
import { examine } from '#cli/doctor/examine';
import type { Finding } from '#cli/doctor/finding';
import { forgeFlags } from '../support/e2e/planlock-setup.js';
import type { ForgeRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';

const PUBLIC_URL = 'https://planlock.example.test';
export const HOOK_URL = `${PUBLIC_URL}/events`;

/** Each finding of a check as one line. */
export function linesOf(findings: Finding[]) {
  const failures = findings.filter(({ outcome }) => outcome === 'failure');
  expect(failures.filter(({ remedy }) => !remedy)).toEqual([]);
  return (check: string) =>
    findings
      .filter((finding) => finding.check === check)
      .map(
        ({ outcome, message, remedy }) => `${outcome}: ${message}${remedy ? ` > ${remedy}` : ''}`,
      );
}

export const like = (...patterns: RegExp[]) => patterns.map((one) => expect.stringMatching(one));

/** Examines in this process, without the sandbox's self-test. Null removes a flag. */
export async function examineForge(
  rig: ForgeRig,
  repoId: string,
  changes: Record<string, string | boolean | null> = {},
) {
  const flags = {
    ...forgeFlags(rig),
    'data-dir': join(scratchDir(), 'data'),
    'atlantis-url': PUBLIC_URL,
    sandbox: 'none',
    ...changes,
  };
  const given: any = Object.fromEntries(Object.entries(flags).filter(([, one]) => one !== null));
  const findings = await examine(given, { env: {}, repos: [repoId], timeoutMs: 60_000 });
  return linesOf(findings);
}

export const teamConfig = (...teams: string[]) =>
  JSON.stringify({ repos: [{ id: '/.*/', rules: [{ dir: '**', approvals: { teams } }] }] });

export const DRIFT_ISSUES = JSON.stringify({
  repos: [{ id: '/.*/', rules: [{ dir: '**', drift: { schedule: '0 3 * * *', issue: true } }] }],
});
