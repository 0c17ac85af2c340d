import { useMemo, useState } from 'react';
import type { Graph } from '../api/types';
import { CHANGES } from '../text/changes';
import { plural } from '../text/format';
import { layOut, NODE_HEIGHT, TEXT_LEFT } from './lay-out';

/** Below this, text gets too small, and the drawing scrolls instead. */
const LEAST_SCALE = 0.8;

export function Drawing({ graph }: { graph: Graph }) {
  const { width, height, nodes, edges } = useMemo(() => layOut(graph), [graph]);
  const [pointedAt, setPointedAt] = useState<string>();
  return (
    <div className="drawing" role="group" aria-label="Drawing" tabIndex={0}>
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ minWidth: width * LEAST_SCALE, maxWidth: width }}
        role="img"
        aria-label={`Dependency graph of ${plural(nodes.length, 'resource')}. The list below says the same.`}
      >
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX={8}
          refY={4}
          markerUnits="userSpaceOnUse"
          markerWidth={8}
          markerHeight={8}
          orient="auto"
        >
          <path d="M0,0 L8,4 L0,8 z" />
        </marker>
        {edges.map(({ from, to, path }, index) => (
          <path
            key={index}
            className="edge"
            d={path}
            markerEnd="url(#arrow)"
            data-near={pointedAt === from || pointedAt === to || undefined}
          />
        ))}
        {nodes.map(({ address, actions, kind, name, left, top, width: nodeWidth }) => {
          const { sign, tone } = CHANGES[actions[0] ?? 'unknown'];
          return (
            <g
              key={address}
              className="node"
              data-tone={tone}
              transform={`translate(${left} ${top})`}
              onPointerEnter={() => setPointedAt(address)}
              onPointerLeave={() => setPointedAt(undefined)}
            >
              <title>{`${address}: ${actions.map((action) => CHANGES[action].verb).join(', ')}`}</title>
              <rect width={nodeWidth} height={NODE_HEIGHT} rx={7} />
              <text className="node-sign" x={11} y={27}>
                {sign}
              </text>
              <text className="node-kind" x={TEXT_LEFT} y={18}>
                {kind}
              </text>
              <text className="node-name" x={TEXT_LEFT} y={34}>
                {name}
              </text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}
