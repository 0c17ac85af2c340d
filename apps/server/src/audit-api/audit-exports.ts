import { Injectable } from '@nestjs/common';
import { AuditLog } from '../audit/audit-log.js';
import { eventLine } from '../audit/export-format.js';
import { AuditSearch } from './audit-search.js';
import type { Criteria } from './criteria.js';
import { CSV_HEADER, csvLine } from './csv.js';
import { showEvent } from './shown-event.js';

@Injectable()
export class AuditExports {
  constructor(
    private readonly audit: AuditLog,
    private readonly search: AuditSearch,
  ) {}

  /** A selection has no header and no signature, so that it never passes for the whole log. */
  async *jsonl(criteria: Criteria): AsyncGenerator<string> {
    if (Object.keys(criteria).length === 0) {
      yield* this.audit.export();
      return;
    }
    for await (const rows of this.search.oldestFirst(criteria)) {
      yield rows.map((row) => `${eventLine(row)}\n`).join('');
    }
  }

  async *csv(criteria: Criteria): AsyncGenerator<string> {
    yield CSV_HEADER;
    for await (const rows of this.search.oldestFirst(criteria)) {
      yield rows.map((row) => csvLine(showEvent(row))).join('');
    }
  }
}
