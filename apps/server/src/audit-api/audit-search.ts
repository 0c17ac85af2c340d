import { setImmediate as nextTurn } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Between, In, MoreThan } from 'typeorm';
import type { Output } from '#api/endpoints';
import { AuditIndexRow } from '../audit/audit-index.entity.js';
import { AuditLog } from '../audit/audit-log.js';
import { AuditRow } from '../audit/audit.entities.js';
import { Database, type Transaction } from '../database/database.js';
import type { Criteria } from './criteria.js';
import { showEvent } from './shown-event.js';

/** The most events that one query looks at, whichever index the database chooses. */
export const WINDOW = 50_000;
const BATCH = 500;

interface Sweep {
  order: 'ASC' | 'DESC';
  before: number;
  batch: number;
}

/** Finds events in short transactions, between which the server does its other work. */
@Injectable()
export class AuditSearch {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditLog,
  ) {}

  async page(
    criteria: Criteria,
    before: number,
    limit: number,
  ): Promise<Output<'listAuditEvents'>> {
    const found: AuditRow[] = [];
    for await (const rows of this.sweep(criteria, { order: 'DESC', before, batch: limit + 1 })) {
      found.push(...rows);
      if (found.length > limit) break;
    }
    const next = found.length > limit ? String(found[limit - 1]?.seq) : null;
    return { items: found.slice(0, limit).map(showEvent), next };
  }

  oldestFirst(criteria: Criteria): AsyncGenerator<AuditRow[]> {
    return this.sweep(criteria, { order: 'ASC', before: Infinity, batch: BATCH });
  }

  /** Steps from value to value, as DISTINCT would read the whole index. */
  async valuesOf(column: 'repo' | 'action'): Promise<string[]> {
    const values: string[] = [];
    for (;;) {
      const where = { [column]: MoreThan(values.at(-1) ?? '') };
      const [row] = await this.database.read((tx) =>
        tx.find(AuditIndexRow, { where, order: { [column]: 'ASC' }, take: 1 }),
      );
      const value = row?.[column];
      if (!value) return values;
      values.push(value);
      await nextTurn();
    }
  }

  private async *sweep(criteria: Criteria, sweep: Sweep): AsyncGenerator<AuditRow[]> {
    const { order, before, batch } = sweep;
    const head = await this.database.read((tx) => this.audit.head(tx));
    let low = 1;
    let high = Math.min(head.seq, before - 1);
    while (low <= high) {
      const first = order === 'ASC' ? low : Math.max(low, high - WINDOW + 1);
      const last = Math.min(high, first + WINDOW - 1);
      const { seqs, rows } = await this.database.read((tx) =>
        findBetween(tx, criteria, { first, last }, sweep),
      );
      if (rows.length > 0) yield rows;
      const stoppedAt = seqs[batch - 1];
      if (order === 'ASC') low = (stoppedAt ?? last) + 1;
      else high = (stoppedAt ?? first) - 1;
      await nextTurn();
    }
  }
}

async function findBetween(
  tx: Transaction,
  { dirOrProject, since, until, ...exact }: Criteria,
  { first, last }: { first: number; last: number },
  { order, batch }: Sweep,
): Promise<{ seqs: number[]; rows: AuditRow[] }> {
  const query = tx
    .createQueryBuilder(AuditIndexRow, 'entry')
    .select('entry.seq', 'seq')
    .where({ ...exact, seq: Between(first, last) });
  if (dirOrProject !== undefined) {
    query.andWhere('(entry.dir = :dirOrProject OR entry.project = :dirOrProject)', {
      dirOrProject,
    });
  }
  if (since !== undefined) query.andWhere('entry.at >= :since', { since });
  if (until !== undefined) query.andWhere('entry.at <= :until', { until });
  const matches = await query
    .orderBy('entry.seq', order)
    .limit(batch)
    .getRawMany<{ seq: number }>();
  const seqs = matches.map(({ seq }) => seq);
  if (seqs.length === 0) return { seqs, rows: [] };
  return {
    seqs,
    rows: await tx.find(AuditRow, { where: { seq: In(seqs) }, order: { seq: order } }),
  };
}
