import {
  Graph as Layout,
  layout,
  type EdgeLabel,
  type GraphLabel,
  type NodeLabel,
  type Point,
} from '@dagrejs/dagre';
import type { Graph } from '../api/types';

export const NODE_HEIGHT = 44;
export const TEXT_LEFT = 30;
/** Of the monospace font at 12px. */
const CHARACTER_WIDTH = 7.3;
const MOST_CHARACTERS = 40;

/** Keeps the end, which tells more than the modules before it. */
function shorten(text: string): string {
  const characters = Array.from(text);
  return characters.length > MOST_CHARACTERS
    ? `…${characters.slice(1 - MOST_CHARACTERS).join('')}`
    : text;
}

function linesOf({ address, instances }: Graph['nodes'][number]) {
  const dot = address.lastIndexOf('.');
  return {
    kind: shorten(address.slice(0, Math.max(dot, 0))),
    name: shorten(address.slice(dot + 1)) + (instances > 1 ? ` ×${instances}` : ''),
  };
}

/** A curve that leaves the first point, bends at the others and ends in the last. */
function pathThrough(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${x},${y}`;
      return next ? `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}` : `L${x},${y}`;
    })
    .join(' ');
}

/** What others depend on stands on the left. */
export function layOut({ nodes, edges }: Pick<Graph, 'nodes' | 'edges'>) {
  const graph = new Layout<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 6, ranksep: 44, marginx: 16, marginy: 16 });
  const sized = nodes.map((node) => {
    const lines = linesOf(node);
    const width = TEXT_LEFT + 10 + CHARACTER_WIDTH * Math.max(lines.kind.length, lines.name.length);
    graph.setNode(node.address, { width, height: NODE_HEIGHT });
    return { ...node, ...lines, width };
  });
  for (const { from, to } of edges) graph.setEdge(to, from, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: sized.map((node) => {
      const { x = 0, y = 0 } = graph.node(node.address);
      return { ...node, left: x - node.width / 2, top: y - NODE_HEIGHT / 2 };
    }),
    edges: edges.map((edge) => ({
      ...edge,
      path: pathThrough(graph.edge(edge.to, edge.from).points ?? []),
    })),
  };
}
