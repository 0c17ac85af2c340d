import { useQuery } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { api, byId, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { fixPath } from '../text/paths';
import { Card } from '../ui/card';
import { ConfirmButton } from '../ui/confirm-button';
import { Loaded } from '../ui/loaded';
import { Paragraphs } from '../ui/prose';
import { FixWarnings } from './fix-notices';
import type { DriftCheck, DriftFix } from './types';
import { watchedName } from './words';

const KINDS: Record<DriftFix['kind'], { label: string; effect: string }> = {
  revert: {
    label: 'Revert',
    effect: 'Plans the default branch, to make the infrastructure match the code again.',
  },
  record: {
    label: 'Record',
    effect: 'Makes a refresh-only plan, to write what was found into the state.',
  },
};

export function WaysOut({ check }: { check: DriftCheck }) {
  const navigate = useNavigate();
  const query = useQuery({
    queryKey: ['drift-ways-out', check.id],
    queryFn: () => unwrap(api.GET('/drift/checks/{id}/fixes', byId(check.id))),
    refetchInterval: POLL.page,
  });
  const start = async (kind: DriftFix['kind']) => {
    const request = { ...byId(check.id), body: { kind } };
    const fix = await unwrap(api.POST('/drift/checks/{id}/fixes', request));
    await navigate(fixPath(fix.id));
  };
  if (query.data?.offers.length === 0) return null;
  return (
    <Card title="Fix from here">
      <Loaded query={query} what="the fixes">
        {({ offers, whyNot }) => (
          <ul className="rows">
            {offers.map(({ kind, warnings }) => (
              <li key={kind}>
                <p className="grow">{KINDS[kind].effect}</p>
                <ConfirmButton
                  label={KINDS[kind].label}
                  button={{ disabled: whyNot !== null }}
                  title={`${KINDS[kind].label} the drift in ${watchedName(check)}?`}
                  confirm="Make the plan"
                  onConfirm={() => start(kind)}
                >
                  <p>
                    {KINDS[kind].effect} It covers the whole project and takes its lock. Nothing
                    changes until it is applied, with the same approvals as a pull request.
                  </p>
                  <FixWarnings warnings={warnings} />
                </ConfirmButton>
              </li>
            ))}
            {whyNot && (
              <li className="muted">
                <Paragraphs texts={[whyNot]} />
              </li>
            )}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
