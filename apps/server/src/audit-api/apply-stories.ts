import { Injectable } from '@nestjs/common';
import { indexKey } from '../audit/index-row.js';
import { tellApplyStory, type ApplyStory } from './apply-story.js';
import { AuditSearch } from './audit-search.js';
import type { Criteria } from './criteria.js';
import { showEvent, type ShownEvent } from './shown-event.js';

/** Tells an apply from the audit log alone, as no other record is under the chain. */
@Injectable()
export class ApplyStories {
  constructor(private readonly search: AuditSearch) {}

  async find(runId: string): Promise<ApplyStory | null> {
    const ofRun = await this.list({ run: indexKey(runId) });
    const start = ofRun.findLast(({ action }) => action === 'apply.start');
    const { repo, pull, plan } = start?.subject ?? {};
    if (!start || repo === undefined || pull === undefined || plan === undefined) return null;
    const thePull = { repo: indexKey(repo), pull };
    return tellApplyStory({
      start,
      ofRun,
      ofPlan: await this.list({ plan: indexKey(plan) }),
      ofPull: await this.list({ ...thePull, family: 'pull' }),
      approvals: await this.list({ ...thePull, action: 'approval.give' }),
      policyApprovals: await this.list({ ...thePull, action: 'policy.approve' }),
    });
  }

  private async list(criteria: Criteria): Promise<ShownEvent[]> {
    const events: ShownEvent[] = [];
    for await (const rows of this.search.oldestFirst(criteria)) events.push(...rows.map(showEvent));
    return events;
  }
}
