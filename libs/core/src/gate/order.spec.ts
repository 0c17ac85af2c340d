import { expect, it } from 'vitest';
import { findGroupBlockers, inApplyOrder } from './order.js';

const at = (key, { group = 0, needs = [], needed = [], destroys = false }: any = {}) => ({
  key,
  name: key,
  group,
  destroys,
  upstream: new Set<string>(needs),
  formerUpstream: new Set<string>(needed),
});
const order = (...projects) =>
  inApplyOrder(projects.map((placed) => ({ placed }))).map(({ placed }) => placed.key);

it('orders by group, and lets a dependency overrule its group', () => {
  expect(order(at('c', { group: 1 }), at('b'), at('a', { group: -1 }))).toEqual(['a', 'b', 'c']);
  expect(order(at('app', { needs: ['net'] }), at('net', { group: 5 }))).toEqual(['net', 'app']);
});

it('destroys a project after those that use it, or used it on the base', () => {
  const net = at('net', { destroys: true });
  expect(order(net, at('app', { needs: ['net'], destroys: true }))).toEqual(['app', 'net']);
  expect(order(net, at('app', { needed: ['net'] }))).toEqual(['app', 'net']);
});

it('holds a later group back for one that waits, and for a failure only when asked to', () => {
  const later = at('later', { group: 1 });
  const left = (placed, waiting, abort) => findGroupBlockers(later, [{ placed, waiting }], abort);
  expect(left(at('a'), false, false)).toEqual([]);
  expect(left(at('a'), false, true)).toEqual([
    { kind: 'earlier-group', project: 'a', failed: true },
  ]);
  expect(left(at('a'), true, false)).toEqual([
    { kind: 'earlier-group', project: 'a', failed: false },
  ]);
  expect(left(at('a', { group: 1 }), false, true)).toEqual([]);
  expect(left(at('a', { needs: ['later'] }), true, true)).toEqual([]);
});
