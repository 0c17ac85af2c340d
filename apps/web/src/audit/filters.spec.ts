import { expect, it } from 'vitest';
import { localTime, readFilters, withFamilies } from './filters';

it('reads only filters that the API would take', () => {
  const search = new URLSearchParams(
    'actor=+bob&repo=&since=soon&until=2030-01-01T02:00%2B02:00&x=1',
  );

  expect(readFilters(search)).toEqual({ actor: 'bob', until: '2030-01-01T00:00:00.000Z' });
});

it('gets the same time back from the form', () => {
  const since = '2030-06-01T12:30:00.000Z';

  expect(readFilters(new URLSearchParams({ since: localTime(since) }))).toEqual({ since });
});

it('offers a family where it has several actions', () => {
  expect(withFamilies(['apply.start', 'apply.finish', 'command', 'state.write'])).toEqual([
    'apply',
    'apply.finish',
    'apply.start',
    'command',
    'state.write',
  ]);
});
