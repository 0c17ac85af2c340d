import type { Output } from '#api/endpoints';
import { GRAPH_LIMIT } from '#api/review';
import type { ChangeGraph } from '#core/plan-review';
import { gravityRank } from './plan-changes.js';

type Graph = NonNullable<Output<'getPlanGraph'>['graph']>;

/** As much as can be drawn: the gravest changes, or those named by `around`, and what they link to. */
export function graphPart({ nodes, edges }: ChangeGraph, around = ''): Graph {
  const limit = GRAPH_LIMIT;
  const neighbours = new Map(nodes.map(({ address }): [string, string[]] => [address, []]));
  for (const { from, to } of edges) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  const linked = nodes
    .filter(({ address }) => neighbours.get(address)?.length)
    .map((node) => ({
      ...node,
      actions: node.actions.toSorted((a, b) => gravityRank(a) - gravityRank(b)),
    }));
  const rank = ({ actions }: Graph['nodes'][number]) => gravityRank(actions[0] ?? 'unknown');
  const text = around.trim().toLowerCase();
  const seeds = linked
    .filter(({ address }) => address.toLowerCase().includes(text))
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ address }) => address);

  const chosen = new Set<string>();
  const choose = (address: string) => {
    if (chosen.size < limit.nodes) chosen.add(address);
  };
  // Each seed comes with one neighbour first, so that one hub cannot crowd out the other seeds.
  for (const seed of seeds) {
    if (chosen.size + 2 > limit.nodes) break;
    choose(seed);
    neighbours.get(seed)?.slice(0, 1).forEach(choose);
  }
  // A set's iterator reaches what is added meanwhile, which makes this breadth first.
  for (const address of chosen) neighbours.get(address)?.forEach(choose);

  return {
    nodes: linked.filter(({ address }) => chosen.has(address)),
    edges: edges.filter(({ from, to }) => chosen.has(from) && chosen.has(to)).slice(0, limit.edges),
    linked: linked.length,
    unlinked: nodes.length - linked.length,
    totalEdges: edges.length,
    limit,
  };
}
