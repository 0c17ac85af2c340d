import { Button, Skeleton } from '@mantine/core';
import type { ReactNode } from 'react';
import { ApiError, describeError, isRefusal } from '../api/api-error';
import { Notice } from './notice';
import { PageHeader } from './page-header';

interface Props<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  /** Such as "the plan". */
  what: string;
  children: (data: Data) => ReactNode;
}

/** Keeps showing what it has through an outage, but not once the server refuses it. */
export function Loaded<Data>({ query, what, children }: Props<Data>) {
  const { data, error } = query;
  if (data !== undefined && !isRefusal(error)) return children(data);
  if (!error) {
    return (
      <div className="padded stack" role="status" aria-label={`Loading ${what}`}>
        {['35%', '80%', '60%'].map((width) => (
          <Skeleton key={width} height={12} width={width} />
        ))}
      </div>
    );
  }
  return (
    <div className="padded">
      <Notice tone="bad" title={`Cannot load ${what}`} role="alert">
        <p>{describeError(error)}</p>
        <Button mt="xs" size="xs" variant="default" onClick={() => query.refetch()}>
          Try again
        </Button>
      </Notice>
    </div>
  );
}

export function LoadedPage<Data>(props: Props<Data>) {
  const { error } = props.query;
  if (!(error instanceof ApiError && error.status === 404)) return <Loaded {...props} />;
  return (
    <PageHeader title="Not found">
      Either {props.what} does not exist, or it is in a repository that you may not read.
    </PageHeader>
  );
}
