import { keepPreviousData, useInfiniteQuery, type QueryKey } from '@tanstack/react-query';

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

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
