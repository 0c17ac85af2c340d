import { Link } from 'react-router';
import type { FleetNode } from '../api/types';
import { plural, projectName, pullName, repoName } from '../text/format';
import { hookRunPath, runPath } from '../text/paths';
import type { Status } from '../text/statuses';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';

const STATUSES: Record<FleetNode['status'], Status & { when: string }> = {
  live: { label: 'Live', tone: 'good', when: 'started' },
  silent: { label: 'Silent', tone: 'bad', when: 'last heard from' },
  left: { label: 'Left', tone: 'neutral', when: 'stopped' },
};

export function NodeRow({ node }: { node: FleetNode }) {
  const { id, host, version, engines, status, leader, pools, runs, driftChecks } = node;
  const unseen = pools.reduce((sum, { busy }) => sum + busy, 0) - runs.length - driftChecks;
  return (
    <li>
      <div className="grow">
        <p className="facts">
          {host !== null && <strong>{host}</strong>}
          <span className="mono" title={id}>
            {id.slice(0, 8)}
          </span>
          {leader && <Tag label="Leader" tone="info" />}
        </p>
        <p className="facts muted small">
          <span>Planlock {version}</span>
          {engines.map((engine, index) => (
            <span key={index}>
              {engine.name} {engine.version}
            </span>
          ))}
          <span>
            {STATUSES[status].when} <Time at={status === 'live' ? node.startedAt : node.seenAt} />
          </span>
        </p>
      </div>
      {pools
        .filter(({ busy }) => status === 'live' || busy > 0)
        .map(({ phase, busy, size }) => (
          <span key={phase} className="small">
            {pools.length > 1 && `${phase}: `}
            {busy} of {size} busy
          </span>
        ))}
      <Tag {...STATUSES[status]} />
      {runs.length + driftChecks + unseen > 0 && (
        <ul className="node-runs small" aria-label="Running">
          {runs.map((run) => (
            <li key={run.id} className="facts">
              <Link to={(run.ofHooks ? hookRunPath : runPath)(run.id)}>
                {run.ofHooks
                  ? 'Workflow hooks'
                  : `${run.phase === 'plan' ? 'Plan' : 'Apply'} of ${projectName(run.project)}`}
              </Link>
              <span className="muted">
                {repoName(run.pull.repo)} {pullName(run.pull)}
              </span>
              {run.startedAt && (
                <span className="muted">
                  started <Time at={run.startedAt} />
                </span>
              )}
            </li>
          ))}
          {driftChecks > 0 && <li className="muted">{plural(driftChecks, 'drift check')}</li>}
          {unseen > 0 && (
            <li className="muted">{plural(unseen, 'run')} in repositories that you may not read</li>
          )}
        </ul>
      )}
    </li>
  );
}
