import { BadRequestException } from '@nestjs/common';
import { fromUrlId } from '../common/url-ids.js';

/** The key in the id of a pull, project or lock. No key has a NUL, at which PostgreSQL would fail. */
export function keyOf(id: string): string {
  const key = fromUrlId(id);
  if (key.includes('\0'))
    throw new BadRequestException('That is no id that this API has given out.');
  return key;
}
