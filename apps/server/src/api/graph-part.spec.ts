import { expect, it } from 'vitest';
import { graphPart } from './graph-part.js';

const node = (address, ...actions) => ({ address, actions, instances: 1 });
const addresses = ({ nodes }) => nodes.map(({ address }) => address);

const leaves = Array.from({ length: 5000 }, (_, n) => `leaf.n${n}`);
const LARGE = {
  nodes: [
    node('hub.main', 'update'),
    ...leaves.map((leaf) => node(leaf, 'create')),
    node('key.main', 'update'),
    node('table.orders', 'create', 'delete'),
    node('alone.main', 'delete'),
  ],
  edges: [
    ...leaves.map((from) => ({ from, to: 'hub.main' })),
    { from: 'table.orders', to: 'key.main' },
  ],
};

it('keeps all of a small graph, and only counts what has no link', () => {
  const nodes = [node('a.a', 'create'), node('b.b', 'create', 'delete'), node('c.c', 'update')];
  const edges = [{ from: 'a.a', to: 'b.b' }];

  expect(graphPart({ nodes, edges })).toMatchObject({
    nodes: [nodes[0], node('b.b', 'delete', 'create')],
    edges,
    linked: 2,
    unlinked: 1,
  });
});

it('keeps the destroys of a large graph, however many others there are', () => {
  const part = graphPart(LARGE);

  expect(addresses(part)).toHaveLength(part.limit.nodes);
  expect(addresses(part)).toEqual(expect.arrayContaining(['table.orders', 'key.main']));
  expect(part).toMatchObject({ linked: 5003, totalEdges: 5001 });
  for (const { from, to } of part.edges)
    expect(addresses(part)).toEqual(expect.arrayContaining([from, to]));
});

it('keeps only what is linked to the resource that is asked for', () => {
  expect(addresses(graphPart(LARGE, ' KEY.'))).toEqual(['key.main', 'table.orders']);
  expect(addresses(graphPart(LARGE, 'n4999'))).toEqual(
    expect.arrayContaining(['leaf.n4999', 'hub.main']),
  );
  expect(addresses(graphPart(LARGE, 'nothing'))).toEqual([]);
});

it('bounds the edges of a dense graph', () => {
  const few = leaves.slice(0, 40);
  const edges = few.flatMap((from, n) => few.slice(0, n).map((to) => ({ from, to })));

  const part = graphPart({ nodes: few.map((leaf) => node(leaf, 'create')), edges });

  expect(part.edges).toHaveLength(part.limit.edges);
});
