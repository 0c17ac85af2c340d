import { expect, it } from 'vitest';
import { findMissed } from './deliveries.js';

const failed = (guid, more = {}) => ({
  id: guid,
  guid,
  event: 'push',
  delivered_at: 100,
  redelivery: false,
  status_code: 502,
  installation_id: 7,
  ...more,
});
const again = (guid, status_code = 0) =>
  failed(guid, { id: 'again', redelivery: true, status_code });

it('picks, oldest first, the deliveries that are of use and may yet arrive', () => {
  const newestFirst = [
    again('arrived-later', 202),
    ...[1, 2, 3].map(() => again('given-up')),
    again('tried-twice'),
    failed('timed-out', { status_code: 0 }),
    failed('tried-twice'),
    failed('given-up'),
    failed('arrived-later'),
    failed('refused', { status_code: 403 }),
    failed('unused', { event: 'check_run' }),
    failed('elsewhere', { installation_id: 8 }),
    failed('old', { delivered_at: 49 }),
  ];

  const missed = findMissed(newestFirst, { since: 50, installationId: 7 });

  expect(missed.map(({ id }) => id)).toEqual(['tried-twice', 'timed-out']);
});

it('picks at most 50', () => {
  const many = Array.from({ length: 60 }, (_, index) => failed(String(index)));

  expect(findMissed(many, { since: 0, installationId: null })).toHaveLength(50);
});
