import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import type { Plan } from '../api/types';
import { pullName } from '../text/format';
import { driftPath } from '../text/paths';
import { ErrorNotice, Notice } from '../ui/notice';
import { Paragraphs } from '../ui/prose';
import { fixStatus } from './words';

export function useFix(id: string) {
  return useQuery({
    queryKey: ['drift-fix', id],
    queryFn: () => unwrap(api.GET('/drift/fixes/{id}', byId(id))),
    refetchInterval: ({ state: { data } }) =>
      !data?.ending && (data?.planId ? POLL.page : POLL.live),
  });
}

export function FixWarnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn" title="Mind what this fix does">
      <Paragraphs texts={warnings} />
    </Notice>
  );
}

/** On the plan of a fix: its approver has to see what its author was told. */
export function FixNotices({ plan }: { plan: Plan }) {
  const { data: fix, error } = useFix(plan.pull.id);
  if (!fix) return <ErrorNotice title="Cannot load this fix’s warnings" error={error} />;
  return (
    <>
      <Notice tone="info">
        {fix.ending && `${pullName(fix)} has ended: ${fixStatus(fix).label.toLowerCase()}. `}
        {fix.kind === 'record' ? (
          <>
            This plan writes what was found into the state, as its{' '}
            <Link to="?tab=output">raw output</Link> shows.
          </>
        ) : (
          <>
            This plan makes the infrastructure match <code>{fix.branch}</code>.
          </>
        )}{' '}
        <Link to={driftPath(fix.projectId)}>See the project’s drift</Link>
      </Notice>
      {!fix.ending && <FixWarnings warnings={fix.warnings} />}
    </>
  );
}
