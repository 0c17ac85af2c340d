import { In, Not, type EntityTarget, type FindOptionsWhere, type ObjectLiteral } from 'typeorm';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { countProjectsByDrift } from '../drift/drift-readings.js';
import { isLive, type Moment } from '../fleet/fleet-rules.js';
import { FleetNode } from '../fleet/node.entity.js';
import { LockWaiter, ProjectLock } from '../locks/lock.entities.js';
import { TOPICS } from '../outbox/messages.js';
import { OutboxMessage } from '../outbox/outbox-message.entity.js';
import { ProjectRecord } from '../projects/project-record.entity.js';
import { Run } from '../runs/run.entity.js';
import type { Reading } from './readings.js';

/** The gauges that are the same on every server. */
export async function readRecords(tx: Transaction, moment: Moment): Promise<Reading[]> {
  async function tally<T extends ObjectLiteral>(
    entity: EntityTarget<T>,
    since: keyof T & string,
    where: FindOptionsWhere<T> = {},
  ) {
    const row = await tx
      .createQueryBuilder(entity, 'item')
      .select('COUNT(*)', 'count')
      .addSelect(`MIN(item.${since})`, 'oldest')
      .where(where)
      .getRawOne<{ count: number | string; oldest: number | string | null }>();
    const ageMs = moment.now - Number(row?.oldest ?? moment.now);
    return { count: Number(row?.count), age: Math.max(ageMs, 0) / 1000 };
  }

  const nodes = (await tx.find(FleetNode)).filter((node) => isLive(node, moment));
  const servers = nodes.filter(({ role }) => role === 'server');
  const embedded = servers.filter(({ poolSize }) => poolSize > 0).length;
  const locks = await tally(ProjectLock, 'takenAt');
  // Those topics are late on purpose.
  const late = Object.keys(TOPICS).filter((topic) => topic.endsWith('-later'));
  const outbox = await tally(OutboxMessage, 'createdAt', { topic: Not(In(late)) });
  const unresolved = await tx.countBy(ProjectRecord, { unresolved: IsSet() });
  const readings: Reading[] = [
    { name: 'servers', value: servers.length },
    { name: 'locks', value: locks.count },
    { name: 'oldest_lock_age_seconds', value: locks.age },
    { name: 'lock_waiters', value: await tx.count(LockWaiter) },
    { name: 'unresolved_projects', value: unresolved },
    { name: 'outbox_messages', value: outbox.count },
    { name: 'outbox_lag_seconds', value: outbox.age },
  ];
  for (const phase of ['plan', 'apply'] as const) {
    const queued = await tally(Run, 'createdAt', { phase, status: 'queued' });
    const running = await tx.countBy(Run, { phase, status: 'running' });
    const remote = nodes.filter(({ role }) => role === phase).length;
    readings.push(
      { name: 'runs', labels: { phase, status: 'queued' }, value: queued.count },
      { name: 'runs', labels: { phase, status: 'running' }, value: running },
      { name: 'oldest_queued_run_age_seconds', labels: { phase }, value: queued.age },
      { name: 'workers', labels: { role: phase }, value: remote + embedded },
    );
  }
  for (const { state, count } of await countProjectsByDrift(tx))
    readings.push({ name: 'drift_projects', labels: { state }, value: count });
  return readings;
}
