import { Lock as LockIcon } from 'lucide-react';
import { Link } from 'react-router';
import type { Lock } from '../api/types';
import type { ActionState } from '../api/use-action';
import { isFix, projectName, repoName } from '../text/format';
import { projectPath } from '../text/paths';
import { PullLink } from '../ui/links';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { PromoteButton, UnlockButton } from './lock-buttons';

export function LockRow({
  lock,
  actions,
  isAdmin,
}: {
  lock: Lock;
  actions: ActionState;
  isAdmin: boolean;
}) {
  const { holder, queue } = lock;
  const name = projectName(lock.project);
  return (
    <li className="lock">
      <div>
        <h2>
          <Link to={projectPath(lock.id)}>{name}</Link>
        </h2>
        <p className="muted small">{repoName(holder.repo)}</p>
      </div>
      <div>
        <div className="place">
          <span className="sign" data-tone="info" role="img" aria-label="Held by">
            <LockIcon size={12} />
          </span>
          <p className="facts">
            <PullLink pull={holder} />
            <span className="muted small">
              by {holder.author}, locked <Time at={lock.takenAt} />
            </span>
            {lock.appliedUnder && !isFix(lock.holder) && (
              <Tag label="Applied, not merged" tone="warn" />
            )}
          </p>
          {isAdmin && <UnlockButton lock={lock} actions={actions} />}
        </div>
        {queue.length > 0 && (
          <ol aria-label={`Queue for ${name}`}>
            {queue.map((pull, index) => (
              <li key={pull.id} className="place">
                <span className="sign" data-tone="neutral">
                  {index + 1}
                </span>
                <p className="facts">
                  <PullLink pull={pull} />
                  <span className="muted small">by {pull.author}, waiting</span>
                </p>
                {isAdmin && index > 0 && <PromoteButton lock={lock} pull={pull} />}
              </li>
            ))}
          </ol>
        )}
      </div>
    </li>
  );
}
