import { Link } from 'react-router';
import type { Plan } from '../api/types';
import { exactTime, projectName } from '../text/format';
import { projectPath, runPath } from '../text/paths';
import { Definitions } from '../ui/definitions';
import { Prose } from '../ui/prose';

export function PlanDetails({ plan }: { plan: Plan }) {
  const { project, pull } = plan;
  return (
    <Definitions
      of={{
        Project: <Link to={projectPath(plan.projectId)}>{projectName(project)}</Link>,
        Directory: <code>{project.dir}</code>,
        Workspace: <code>{project.workspace}</code>,
        'Why it was planned': <Prose text={plan.reason} />,
        Branch: (
          <>
            <code>{pull.headBranch}</code> into <code>{pull.baseBranch}</code>
          </>
        ),
        Commit: <code>{plan.headSha}</code>,
        Arguments: plan.args.length > 0 && <code>{plan.args.join(' ')}</code>,
        Engine: plan.engine,
        State: plan.backend,
        Planned: exactTime(plan.createdAt),
        Expires: plan.expiresAt && exactTime(plan.expiresAt),
        Runs: plan.runs.length > 0 && (
          <span className="facts">
            {plan.runs.map(({ id, phase }) => (
              <Link key={id} to={runPath(id)}>
                {phase === 'plan' ? 'Plan log' : 'Apply log'}
              </Link>
            ))}
          </span>
        ),
        'Plan id': <code>{plan.id}</code>,
      }}
    />
  );
}
