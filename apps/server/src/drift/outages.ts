import { Injectable } from '@nestjs/common';
import { InjectRuntime, type Runtime } from '../common/runtime.js';

const PATIENCE_MS = 3_600_000;

/** Other outages go by a repository's id or a project's key. */
export const WORKERS = 'workers';

/**
 * Since when something that checks need has been away. A check's own age would not
 * do: it may have waited its turn for hours when a worker restarts.
 */
@Injectable()
export class Outages {
  private readonly ongoing = new Map<string, { since: number; seenAt: number; why: string }>();

  constructor(@InjectRuntime() private readonly runtime: Pick<Runtime, 'now'>) {}

  note(what: string, why: string): void {
    const seenAt = this.runtime.now();
    this.ongoing.set(what, { since: this.find(what)?.since ?? seenAt, seenAt, why });
  }

  end(what: string): void {
    this.ongoing.delete(what);
  }

  /** Null while the check should go on waiting. */
  whyGiveUp({ repoId, projectKey }: { repoId: string; projectKey: string }): string | null {
    const lasting = [WORKERS, repoId, projectKey]
      .map((what) => this.find(what))
      .find((outage) => outage && outage.seenAt - outage.since >= PATIENCE_MS);
    return lasting ? `No check has been able to start for an hour. ${lasting.why}` : null;
  }

  /** One that nobody has looked at for long may have ended unseen. */
  private find(what: string) {
    const outage = this.ongoing.get(what);
    return outage && this.runtime.now() - outage.seenAt < PATIENCE_MS ? outage : undefined;
  }
}
