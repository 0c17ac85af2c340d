import type { ExecutionSettings } from '#config/settings';
import { PROTOCOL_VERSION, type WorkerFacts } from '#core/worker-protocol';
import type { EngineVersion } from '#core/workflow';
import type { FleetNode } from './node.entity.js';

export interface Moment {
  now: number;
  leaseTimeoutMs: number;
}

export function isLive(node: FleetNode, { now, leaseTimeoutMs }: Moment): boolean {
  return node.leftAt === null && now - node.seenAt <= leaseTimeoutMs;
}

const oldestFirst = (a: FleetNode, b: FleetNode) =>
  a.startedAt - b.startedAt || a.id.localeCompare(b.id);

/** The server that does the periodic work. */
export function leaderOf(nodes: FleetNode[], moment: Moment): FleetNode | undefined {
  return nodes
    .filter((node) => node.role === 'server' && isLive(node, moment))
    .toSorted(oldestFirst)[0];
}

/** Whose engines new plans use: an upgrade starts the newest, and a pool may scale to zero. */
export function newestPlanWorker(nodes: FleetNode[], moment: Moment): FleetNode | undefined {
  const workers = nodes.filter(({ role }) => role === 'plan').toSorted(oldestFirst);
  return workers.findLast((node) => isLive(node, moment)) ?? workers.at(-1);
}

export function hasEngine(node: Pick<FleetNode, 'engines'>, engine: EngineVersion): boolean {
  return node.engines.some(
    ({ name, version }) => name === engine.name && version === engine.version,
  );
}

/** Each plan says how it was confined, by the server's flags, so no worker may be less strict. */
export function whyNotAdmitted(worker: WorkerFacts, server: ExecutionSettings): string | null {
  if (worker.protocol !== PROTOCOL_VERSION) {
    return `The worker speaks protocol ${worker.protocol}, and the server ${PROTOCOL_VERSION}. Run the same release on both.`;
  }
  if (worker.sandbox === 'none' && server.sandbox !== 'none') {
    return 'The worker has `--sandbox=none`. Give the servers that flag too, so that every plan shows it.';
  }
  const unknown = worker.passEnv.find((glob) => !server.passEnv.includes(glob));
  return unknown === undefined
    ? null
    : `The worker has \`--pass-env=${unknown}\`. Give the servers that flag too, so that every plan shows it.`;
}
