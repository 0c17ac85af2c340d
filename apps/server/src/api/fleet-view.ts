import type { Output } from '#api/endpoints';
import type { Phase } from '#core/workflow';
import { iso, isoOrNull } from '../common/iso-time.js';
import { isLive, leaderOf, type Moment } from '../fleet/fleet-rules.js';
import type { FleetNode } from '../fleet/node.entity.js';
import type { Run } from '../runs/run.entity.js';

type Node = Output<'listWorkers'>['nodes'][number];
type UnfinishedRun = Pick<Run, 'phase' | 'status' | 'nodeId' | 'createdAt'>;

const PHASES = ['plan', 'apply'] as const;
const ROLES = ['server', ...PHASES];
const STATUSES = ['live', 'silent', 'left'];

function serves({ role, poolSize }: FleetNode, phase: Phase): boolean {
  return role === phase || (role === 'server' && poolSize > 0);
}

function statusOf(node: FleetNode, moment: Moment): Node['status'] {
  if (node.leftAt !== null) return 'left';
  return isLive(node, moment) ? 'live' : 'silent';
}

/** `runs` is oldest first. */
export function viewPhases(nodes: FleetNode[], runs: UnfinishedRun[], moment: Moment) {
  return PHASES.map((phase) => {
    const queued = runs.filter((run) => run.phase === phase && run.status === 'queued');
    return {
      phase,
      liveWorkers: nodes.filter((node) => serves(node, phase) && isLive(node, moment)).length,
      queued: queued.length,
      queuedSince: isoOrNull(queued[0]?.createdAt ?? null),
    };
  });
}

export function viewNodes(
  nodes: FleetNode[],
  runs: UnfinishedRun[],
  moment: Moment,
): Omit<Node, 'runs' | 'driftChecks'>[] {
  const leader = leaderOf(nodes, moment);
  return nodes
    .map((node) => {
      const { id, role, hostname: host, version, engines, poolSize: size } = node;
      const running = runs.filter(({ nodeId, status }) => nodeId === id && status === 'running');
      return {
        id,
        role,
        host,
        version,
        engines,
        status: statusOf(node, moment),
        leader: node === leader,
        pools: PHASES.filter((phase) => serves(node, phase)).map((phase) => ({
          phase,
          busy: running.filter((run) => run.phase === phase).length,
          size,
        })),
        startedAt: iso(node.startedAt),
        seenAt: iso(node.leftAt ?? node.seenAt),
      };
    })
    .toSorted(
      (a, b) =>
        ROLES.indexOf(a.role) - ROLES.indexOf(b.role) ||
        STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status),
    );
}
