import { BadRequestException } from '@nestjs/common';

export interface Paging {
  cursor?: string;
  limit: number;
}

export interface Page<T> {
  items: T[];
  next: string | null;
}

function offsetOf({ cursor = '0' }: Paging): number {
  if (/^\d{1,9}$/.test(cursor)) return Number(cursor);
  throw new BadRequestException('cursor: give the `next` of the page before.');
}

export function pageOf<T>(all: readonly T[], paging: Paging): Page<T> & { total: number } {
  const end = offsetOf(paging) + paging.limit;
  return {
    items: all.slice(end - paging.limit, end),
    next: end < all.length ? String(end) : null,
    total: all.length,
  };
}

export async function queryPage<T>(
  paging: Paging,
  find: (range: { skip: number; take: number }) => Promise<T[]>,
): Promise<Page<T>> {
  const skip = offsetOf(paging);
  const rows = await find({ skip, take: paging.limit + 1 });
  return {
    items: rows.slice(0, paging.limit),
    next: rows.length > paging.limit ? String(skip + paging.limit) : null,
  };
}

export async function mapPage<T, U>(
  page: Page<T>,
  convert: (item: T) => Promise<U>,
): Promise<Page<U>> {
  const items: U[] = [];
  for (const item of page.items) items.push(await convert(item));
  return { items, next: page.next };
}
