import { keepPreviousData, useInfiniteQuery, type QueryKey } from '@tanstack/react-query';

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** For a list that shares its page with others: a glimpse first, and more only when asked. */
export const glimpse = (cursor: string | undefined) => ({ cursor, limit: cursor ? 100 : 3 });

export function usePaged<P extends Page<unknown>>(
  queryKey: QueryKey,
  readPage: (cursor: string | undefined) => Promise<P>,
  refetchInterval: number | false = false,
) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => readPage(pageParam || undefined),
    initialPageParam: '',
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    refetchInterval,
  });
}
