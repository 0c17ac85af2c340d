import { Button } from '@mantine/core';
import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Page } from '../api/use-paged';
import { number } from '../text/format';
import { Empty } from './card';
import { Loaded } from './loaded';

interface Props<Item> {
  query: UseInfiniteQueryResult<InfiniteData<Page<Item> & { total?: number }>>;
  what: string;
  empty: ReactNode;
  children: (items: Item[]) => ReactNode;
}

export function Paged<Item>({ query, what, empty, children }: Props<Item>) {
  return (
    <Loaded query={query} what={what}>
      {({ pages }) => {
        const items = pages.flatMap((page) => page.items);
        const total = pages[0]?.total;
        return (
          <div aria-busy={query.isPlaceholderData}>
            {items.length > 0 && children(items)}
            {items.length === 0 && !query.hasNextPage && <Empty>{empty}</Empty>}
            {query.hasNextPage && (
              <div className="more row">
                <Button
                  size="xs"
                  variant="default"
                  loading={query.isFetchingNextPage}
                  onClick={() => void query.fetchNextPage()}
                >
                  Show more
                </Button>
                {total !== undefined && (
                  <span className="muted">
                    {number(items.length)} of {number(total)}
                  </span>
                )}
              </div>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
