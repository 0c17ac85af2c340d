import { useState } from 'react';
import { api, unwrap } from '../api/client';
import { usePaged } from '../api/use-paged';
import { RunLog } from '../log/run-log';
import { Card } from '../ui/card';
import { Commit } from '../ui/links';
import { Notice } from '../ui/notice';
import { Paged } from '../ui/paged';
import { Time } from '../ui/time';
import { Finding } from './finding';
import type { DriftCheck } from './types';
import { WaysOut } from './ways-out';

export function CheckResult({ id, isLatest }: { id: string; isLatest: boolean }) {
  const query = usePaged(['drift-check', id], async (cursor) => {
    const params = { path: { id }, query: { cursor } };
    const { findings, ...check } = await unwrap(api.GET('/drift/checks/{id}', { params }));
    return { ...findings, check };
  });
  const { check, total } = query.data?.pages[0] ?? {};
  return (
    <>
      {check && !check.counts ? (
        <NoResult check={check} />
      ) : (
        <Card title="Findings" count={total} aside={check && <Basis check={check} />}>
          <Paged query={query} what="the findings" empty="The infrastructure matches the code.">
            {(findings) => (
              <ul>
                {findings.map((finding) => (
                  <Finding key={`${finding.cause} ${finding.address}`} finding={finding} />
                ))}
              </ul>
            )}
          </Paged>
        </Card>
      )}
      {isLatest && check?.status === 'differs' && <WaysOut check={check} />}
      {check?.runId && <Log runId={check.runId} />}
    </>
  );
}

function Basis({ check: { branch, commitSha, endedAt } }: { check: DriftCheck }) {
  return (
    <span className="facts muted small">
      <code>{branch}</code>
      {commitSha && <Commit sha={commitSha} />}
      {endedAt && <Time at={endedAt} />}
    </span>
  );
}

function NoResult({ check: { status, failure } }: { check: DriftCheck }) {
  const titles: Partial<Record<DriftCheck['status'], string>> = {
    failed: 'The check failed, so whether there is drift is not known',
    inconclusive: 'The check was inconclusive',
  };
  return (
    <Notice
      tone={status === 'failed' ? 'bad' : 'warn'}
      title={titles[status] ?? 'This check has not ended'}
    >
      {failure && <pre className="check-failure">{failure}</pre>}
    </Notice>
  );
}

function Log({ runId }: { runId: string }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="card" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="padded">Log of this check</summary>
      {open && <RunLog runId={runId} live={false} startAtEnd />}
    </details>
  );
}
