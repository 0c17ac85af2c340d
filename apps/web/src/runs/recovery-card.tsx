import { Link } from 'react-router';
import type { Run } from '../api/types';
import { number } from '../text/format';
import { runPath } from '../text/paths';
import { Card } from '../ui/card';
import { Definitions } from '../ui/definitions';
import { ErrorNotice } from '../ui/notice';
import { Time } from '../ui/time';
import { RecoverySteps } from './recovery-steps';
import { useRecovery, type Recovery } from './use-recovery';

const MOST_NAMED = 20;

/** What an apply has left behind, and the ways out. Nothing if it has left nothing. */
export function RecoveryCard({ run }: { run: Run }) {
  const { data: recovery, error } = useRecovery(run.id);
  if (!recovery)
    return <ErrorNotice title="Could not load what this apply has left" error={error} />;
  const { tainted, unrecorded, done, remaining, unresolved, lock } = recovery;
  if (remaining === null && !unresolved && !lock) return null;
  const isUnknown = run.outcome === 'unknown';
  return (
    <Card title="Recovery">
      <Definitions
        of={{
          Changes:
            remaining !== null &&
            run.status !== 'lost' &&
            `${number(done)} reported as done, ${number(remaining)} ${isUnknown ? 'in doubt' : 'not done'}`,
          Tainted: tainted && (
            <Addresses of={tainted} note="The next plan replaces what is tainted." />
          ),
          'Not in the state': unrecorded.length > 0 && (
            <Addresses
              of={unrecorded}
              note="Created, but not recorded. Import or delete it, or the next apply makes a second one."
            />
          ),
          Unresolved: unresolved && unresolved.runId !== run.id && (
            <Link to={runPath(unresolved.runId)}>An earlier apply</Link>
          ),
          'State lock': (lock ?? unresolved?.cause === 'outcome-unknown') && (
            <LockHolder {...recovery} runId={run.id} />
          ),
        }}
      />
      {(unresolved ?? lock) && <RecoverySteps run={run} recovery={recovery} />}
    </Card>
  );
}

function Addresses({ of, note }: { of: string[]; note: string }) {
  if (of.length === 0) return 'Nothing';
  return (
    <>
      <ul className="recovery-addresses mono">
        {of.slice(0, MOST_NAMED).map((address, index) => (
          <li key={index}>{address}</li>
        ))}
        {of.length > MOST_NAMED && <li>and {number(of.length - MOST_NAMED)} more</li>}
      </ul>
      <p className="muted small">{note}</p>
    </>
  );
}

function LockHolder({ lock, lockStatus, runId }: Recovery & { runId: string }) {
  if (!lock) return lockStatus === 'free' ? 'Free' : 'Not known. It may have been left behind.';
  const { id, who, operation, since, leftBy } = lock;
  return (
    <>
      <p className="recovery-addresses">
        <code>{id}</code>
        {who && <> held by {who}</>}
        {operation && <> for {operation}</>}
        {since && (
          <>
            , taken <Time at={since} />
          </>
        )}
      </p>
      <p className="muted small">
        {leftBy ? (
          <>
            {leftBy.certain ? 'Left by ' : 'Most likely left by '}
            {leftBy.runId === runId ? (
              'this apply'
            ) : (
              <Link to={runPath(leftBy.runId)}>an earlier apply</Link>
            )}
            , which was cut off.
          </>
        ) : (
          'Not known to be from an apply that was cut off. Its holder may still be at work.'
        )}
      </p>
    </>
  );
}
