import { selectorFlags } from '#core/comment/selector-flags';
import type { Blocker } from '#core/gate/blocker';
import type { ProjectRef, ProjectSelector } from '#core/project';
import type { ApplyOutcome } from '#core/states';
import type { Plan } from '../plans/plan.entity.js';
import { blockerText } from '../reports/text/blocker-text.js';
import { sayWith } from '../reports/text/markdown.js';
import { lockNameOf } from './lock-names.js';

const COMMAND_CODES = { apply: 0, plan: 1, policy_check: 3 };

export interface Wording {
  executableName: string;
  publicUrl: string | null;
}

/** One member of `ProjectResults`. Atlantis's `Error` has no text, so `Failure` always says why. */
export interface ProjectResult {
  Command: number;
  SubCommand: '';
  RepoRelDir: string;
  Workspace: string;
  ProjectName: string;
  SilencePRComments: null;
  Error: object | null;
  Failure: string;
  PlanSuccess: object | null;
  PolicyCheckResults: object | null;
  ApplySuccess: string;
  VersionSuccess: '';
  ImportSuccess: null;
  StateRmSuccess: null;
}

export function resultOf(
  command: keyof typeof COMMAND_CODES,
  project: ProjectRef | ProjectSelector,
  outcome: Partial<ProjectResult>,
): ProjectResult {
  return {
    Command: COMMAND_CODES[command],
    SubCommand: '',
    RepoRelDir: project.dir ?? '',
    Workspace: project.workspace ?? '',
    ProjectName: project.name ?? '',
    SilencePRComments: null,
    Error: null,
    Failure: '',
    PlanSuccess: null,
    PolicyCheckResults: null,
    ApplySuccess: '',
    VersionSuccess: '',
    ImportSuccess: null,
    StateRmSuccess: null,
    ...outcome,
  };
}

/** `plan` has its `review` and `failure`. */
export function planResults(plan: Plan, { executableName, publicUrl }: Wording): ProjectResult[] {
  if (plan.status === 'failed')
    return [resultOf('plan', plan, { Error: {}, Failure: plan.failure || 'The plan failed.' })];
  if (plan.status === 'cancelled' || plan.voidedBy !== null || !plan.review) {
    const Failure = `The plan no longer counts (${plan.voidedBy ?? 'cancelled'}). Plan again.`;
    return [resultOf('plan', plan, { Failure })];
  }
  const lockId = encodeURIComponent(lockNameOf(plan.repoId, plan));
  const links = {
    LockURL: `${publicUrl ?? ''}/lock?id=${lockId}`,
    RePlanCmd: `${executableName} plan ${selectorFlags(plan)}`,
    ApplyCmd: `${executableName} apply ${selectorFlags(plan)}`,
  };
  const planned = resultOf('plan', plan, {
    PlanSuccess: { TerraformOutput: plan.review.text, ...links, MergedAgain: false },
    Failure: plan.preview
      ? 'Another pull request holds a lock that this one needs, so this is a preview that cannot be applied. It is planned again when the lock is free.'
      : '',
  });
  if (!plan.policies) return [planned];
  const PolicySetResults = plan.policies.map(({ set, output, outcome }) => ({
    PolicySetName: set,
    PolicyOutput: output,
    Passed: outcome === 'passed',
  }));
  const checked = resultOf('policy_check', plan, {
    PolicyCheckResults: { PolicySetResults, ...links },
    Failure: PolicySetResults.every(({ Passed }) => Passed) ? '' : 'Some policy sets did not pass.',
  });
  return [planned, checked];
}

export function refusedResult(project: ProjectRef, blockers: Blocker[], wording: Wording) {
  if (blockers.every(({ kind }) => kind === 'no-changes'))
    return resultOf('apply', project, { ApplySuccess: 'No changes. There was nothing to apply.' });
  const say = sayWith(wording.executableName);
  const Failure = blockers.map((blocker) => blockerText(blocker, project, say)).join('\n');
  return resultOf('apply', project, { Failure });
}

export function appliedResult(project: ProjectRef, outcome: ApplyOutcome, output: string) {
  if (outcome === 'applied')
    return resultOf('apply', project, { ApplySuccess: output || 'Applied.' });
  const Failure = `The apply did not succeed (${outcome}). The pull request says what to do next.\n${output}`;
  return resultOf('apply', project, { Error: {}, Failure: Failure.trim() });
}
