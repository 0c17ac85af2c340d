import { Button } from '@mantine/core';
import { Link } from 'react-router';
import { api, unwrap } from '../api/client';
import { useMay } from '../api/session';
import type { Reply } from '../api/types';
import { glimpse, usePaged } from '../api/use-paged';
import { plural } from '../text/format';
import { runPath } from '../text/paths';
import { Card } from '../ui/card';
import { PullLink } from '../ui/links';
import { Notice } from '../ui/notice';
import { Paged } from '../ui/paged';
import { Tag } from '../ui/tag';
import { Time } from '../ui/time';
import { DownloadButton, MoveInButton, RestoreButton } from './state-buttons';

type Version = Reply<'restoreState'>;

interface Props {
  project: string;
  state: Reply<'getState'>;
  /** The version whose resources are listed. */
  shown: number | undefined;
  onShow: (version: number) => void;
}

export function StateVersions({ project, state, shown, onShow }: Props) {
  const isAdmin = useMay('admin');
  const current = state.current?.version ?? 0;
  const query = usePaged(['state-versions', project, current], (cursor) =>
    unwrap(
      api.GET('/projects/{id}/state/versions', {
        params: { path: { id: project }, query: glimpse(cursor) },
      }),
    ),
  );
  const mayWrite = isAdmin && state.managed;
  const write = { project, current, disabled: state.blockers.length > 0 };
  return (
    <Card title="State versions" count={current} aside={mayWrite && <MoveInButton {...write} />}>
      {!state.managed && (
        <div className="padded">
          <Notice tone="info" title="This project has a backend of its own now">
            These versions are from when Planlock kept its state.
          </Notice>
        </div>
      )}
      {mayWrite && write.disabled && (
        <div className="padded">
          <Notice tone="warn" title="You cannot restore or move in a state now">
            {state.blockers.map(({ kind, message }) => (
              <p key={kind}>{message}</p>
            ))}
          </Notice>
        </div>
      )}
      <Paged
        query={query}
        what="the versions"
        empty="No state yet. The first apply writes one, or an admin moves one in from a file."
      >
        {(versions) => (
          <ul className="rows">
            {versions.map((one) => (
              <li key={one.version}>
                <div className="grow">
                  <div className="row">
                    <strong>Version {one.version}</strong>
                    {one.version === current && state.managed && (
                      <Tag label="Current" tone="good" />
                    )}
                    <Writer of={one} />
                  </div>
                  <div className="facts muted small">
                    <span>serial {one.serial}</span>
                    <span>
                      lineage <span className="mono">{one.lineage}</span>
                    </span>
                    {one.resources !== null && <span>{plural(one.resources, 'resource')}</span>}
                    <span>
                      {one.actor && `by ${one.actor} `}
                      <Time at={one.writtenAt} />
                    </span>
                    {one.runId && (
                      <Link className="state-run" to={runPath(one.runId)}>
                        its run
                      </Link>
                    )}
                  </div>
                </div>
                <div className="row">
                  {one.version !== shown && (
                    <Button
                      variant="default"
                      size="xs"
                      aria-label={`Browse version ${one.version}`}
                      onClick={() => onShow(one.version)}
                    >
                      Browse
                    </Button>
                  )}
                  {mayWrite && one.version !== current && (
                    <RestoreButton {...write} version={one.version} />
                  )}
                  {isAdmin && <DownloadButton project={project} version={one.version} />}
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function Writer({ of: { source, pull, restored, reason } }: { of: Version }) {
  if (source === 'apply') return pull ? <PullLink pull={pull} /> : <span>Written by an apply</span>;
  return (
    <span>
      {source === 'restore' ? `Restored from version ${restored}` : 'Moved in from a file'}:{' '}
      <q>{reason}</q>
    </span>
  );
}
