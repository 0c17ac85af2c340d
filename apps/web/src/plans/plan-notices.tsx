import { Link } from 'react-router';
import type { Plan } from '../api/types';
import { FixNotices } from '../drift/fix-notices';
import { isFix } from '../text/format';
import { planPath, pullPath } from '../text/paths';
import { Notice } from '../ui/notice';
import { Paragraphs } from '../ui/prose';
import { isOpen, successorOf } from './plan-stage';

const ENDINGS: Record<NonNullable<Plan['voidedBy']>, string> = {
  replaced: 'This plan has been replaced',
  expired: 'This plan has expired',
  unlocked: 'This plan was discarded',
  restored: 'This plan was discarded when a backup was restored',
  closed: 'The pull request was closed',
  left: 'The pull request no longer changes this project',
};

export function PlanNotices({ plan }: { plan: Plan }) {
  const successor = successorOf(plan);
  const ending = plan.status === 'spent' ? null : plan.voidedBy;
  const link = successor && <Link to={planPath(successor)}>Go to the current plan</Link>;
  return (
    <>
      {isFix(plan.pull) && <FixNotices plan={plan} />}
      {ending && !(ending === 'closed' && isFix(plan.pull)) && (
        <Notice tone="warn" title={ENDINGS[ending]} role="status">
          It can no longer be approved or applied. {link}
        </Notice>
      )}
      {!ending && link && (
        <Notice tone="info">The project has been planned again since. {link}</Notice>
      )}
      {plan.preview && isOpen(plan) && (
        <Notice tone="warn" title="This is a preview">
          Another pull request holds a lock that this one needs. An approval carries over if the
          plan is the same when its turn comes.{' '}
          <Link to={pullPath(plan.pull.id)}>See its place in line</Link>
        </Notice>
      )}
      {plan.warnings.length > 0 && (
        <Notice tone="warn">
          <Paragraphs texts={plan.warnings} />
        </Notice>
      )}
    </>
  );
}
