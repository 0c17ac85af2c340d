import { CircleCheck, CircleDashed, CircleX, Clock } from 'lucide-react';
import type { Gate, Plan } from '../api/types';
import { plural } from '../text/format';
import { Person } from '../ui/person';
import { Paragraphs } from '../ui/prose';
import { Time } from '../ui/time';

const MARKS = {
  blocked: { Icon: CircleX, tone: 'bad', label: 'Blocked' },
  'not-checked': { Icon: CircleDashed, tone: 'neutral', label: 'Not checked' },
  passed: { Icon: CircleCheck, tone: 'good', label: 'Passed' },
};

const ORDER = Object.keys(MARKS);

const MENDED_BY_APPROVAL = new Set(['not-approved', 'hazard-not-accepted']);

function headline({ mayApply, checks }: Gate): string {
  if (mayApply) return 'Ready to apply';
  const blocked = checks.filter(({ status }) => status === 'blocked');
  const kinds = blocked.flatMap(({ blockers }) => blockers.map(({ kind }) => kind));
  if (kinds.includes('hazard-blocked')) return 'Blocked by a hazard';
  if (kinds.length > 0 && kinds.every((kind) => MENDED_BY_APPROVAL.has(kind)))
    return 'Needs approval';
  if (kinds.includes('policy-failed') || kinds.includes('policy-error'))
    return 'Blocked by a policy';
  if (blocked.length > 0) return `Blocked by ${plural(blocked.length, 'check')}`;
  return checks.every(({ status }) => status === 'passed')
    ? 'Ready for an approver to apply'
    : 'Not fully checked';
}

export function Verdict({ gate, plan }: { gate: Gate; plan: Plan }) {
  const clear = gate.checks.every(({ status }) => status === 'passed');
  const otherwise = plan.hazards?.some(({ severity }) => severity === 'block') ? 'bad' : 'warn';
  return (
    <div className="verdict" data-tone={clear ? 'good' : otherwise}>
      <h2 aria-live="polite">{headline(gate)}</h2>
      {plan.expiresAt && (
        <p className="small">
          <Clock size={13} /> The plan expires <Time at={plan.expiresAt} />
        </p>
      )}
    </div>
  );
}

export function Checklist({ gate }: { gate: Gate }) {
  const checks = gate.checks.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  return (
    <ul className="decision-part checklist" aria-label="Checks">
      {checks.map(({ id, title, status, blockers }) => {
        const { Icon, tone, label } = MARKS[status];
        return (
          <li key={id}>
            <span data-tone={tone} role="img" aria-label={label}>
              <Icon size={17} />
            </span>
            <div>
              {/* A blocker opens with its own title, and "Approved" above "Not approved" confuses. */}
              <p className={blockers.length > 0 ? 'unseen' : undefined}>{title}</p>
              <div className="check-details small">
                <Paragraphs texts={blockers.map(({ message }) => message)} />
                {id === 'approved' && <Approvals {...gate.approvals} />}
              </div>
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function Approvals({ required, approvers, discounted }: Gate['approvals']) {
  return (
    <div className="approvals" role="group" aria-label="Approvals">
      <p className="row">
        <span className="muted">
          {required === 0
            ? 'No approval is required'
            : `${approvers.length} of ${plural(required, 'approval')}`}
        </span>
        {approvers.map((name) => (
          <Person key={name} name={name} />
        ))}
      </p>
      {discounted.map(({ user, why }, index) => (
        <p key={index} className="muted">
          <strong>{user}</strong> does not count: {why}
        </p>
      ))}
    </div>
  );
}
