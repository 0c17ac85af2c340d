import { useQuery } from '@tanstack/react-query';
import { api, unwrap } from '../api/client';
import { POLL } from '../api/query-client';
import { number, plural } from '../text/format';
import { ErrorNotice, Notice } from '../ui/notice';

export function ChainStatus() {
  const { data: chain, error } = useQuery({
    queryKey: ['audit-chain'],
    queryFn: () => unwrap(api.GET('/audit/chain')),
    refetchInterval: ({ state }) => (state.data?.status === 'verifying' ? POLL.live : POLL.slow),
  });
  if (!chain) {
    return error ? (
      <ErrorNotice title="Cannot check the chain" error={error} />
    ) : (
      <Notice tone="neutral">Checking the chain…</Notice>
    );
  }
  const { status, head, verifiedUpTo, problem } = chain;
  switch (status) {
    case 'broken':
      return (
        <Notice tone="bad" title="The chain is broken" role="alert">
          {problem}
        </Notice>
      );
    case 'verifying':
      return (
        <Notice tone="info">
          <strong>Verifying the chain:</strong> {number(verifiedUpTo)} of{' '}
          {plural(head.seq, 'event')} so far.
        </Notice>
      );
    case 'valid':
      return (
        <Notice tone="good" role="status">
          <strong>The chain is intact:</strong> {plural(head.seq, 'event')} verified, up to{' '}
          <code title={head.hash}>{head.hash.slice(0, 16)}</code>.
        </Notice>
      );
  }
}
