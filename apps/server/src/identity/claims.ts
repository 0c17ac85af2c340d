import type { Phase } from '#core/workflow';
import type { Plan } from '../plans/plan.entity.js';
import type { Claims } from '../run-tokens/identity-grant.entity.js';

/** OpenID Connect's limit, and that of AWS. */
const MAX_SUBJECT_LENGTH = 255;

type Place = Pick<Plan, 'repoId' | 'dir' | 'workspace'>;

export interface ClaimFacts {
  runId: string;
  phase: Phase;
  plan: Place & Pick<Plan, 'id' | 'number' | 'commitSha' | 'fingerprint' | 'basis'>;
  actor: string;
  /** Whose approvals the gate counted. */
  approvers: string[];
}

/**
 * A pull names its directories and workspaces. Escaped, a name holds no separator, and nothing that
 * a trust policy reads as a wildcard, a list or a quotation mark.
 */
function escape(value: string): string {
  return value.replace(/[^A-Za-z0-9._/-]+/g, (text) =>
    Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

export function subjectOf({ repoId, dir, workspace }: Place, phase: Phase): string {
  return `repo:${escape(repoId)}:dir:${escape(dir)}:workspace:${escape(workspace)}:phase:${phase}`;
}

/** Goes by the apply's subject, so that a plan fails before anyone approves it. */
export function subjectProblem(place: Place): string | null {
  const { length } = subjectOf(place, 'apply');
  if (length <= MAX_SUBJECT_LENGTH) return null;
  // A shortened subject could be another project's.
  return `This project's identity would have a subject of ${length} characters, and clouds take ${MAX_SUBJECT_LENGTH}. Shorten the name of its directory or workspace.`;
}

/** Values are text, as trust policies compare text. A project's name is left out: any pull can take it. */
export function claimsOf(issuer: string, facts: ClaimFacts): Claims {
  const { plan, phase } = facts;
  return {
    iss: issuer,
    sub: subjectOf(plan, phase),
    repository: plan.repoId,
    dir: plan.dir,
    workspace: plan.workspace,
    phase,
    pull: String(plan.number),
    commit: plan.commitSha,
    head_commit: plan.basis.headSha,
    base_branch: plan.basis.baseBranch,
    actor: facts.actor,
    run_id: facts.runId,
    plan_id: plan.id,
    ...(phase === 'apply' && { plan_digest: plan.fingerprint ?? '', approvers: facts.approvers }),
  };
}
