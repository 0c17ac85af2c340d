import type { StorageSettings } from '#config/settings';
import { messageOf } from '#core/errors';
import { InspectedData } from '#server/inspect-data';
import { CannotCheck, within } from './run-check.js';

/** The server's database, opened once for all checks. */
export class Records {
  /** Null if there is no SQLite file yet. */
  readonly opened: Promise<InspectedData | null>;

  constructor(
    settings: StorageSettings,
    private readonly timeoutMs: number,
  ) {
    this.opened = within(timeoutMs, InspectedData.open(settings));
    void this.settled();
  }

  async settled(): Promise<void> {
    await this.opened.catch(() => null);
  }

  /** Null before the first start. Throws `CannotCheck` if the database cannot tell. */
  async read<T>(work: (data: InspectedData) => Promise<T>): Promise<T | null> {
    const data = await this.opened.catch(() => {
      throw new CannotCheck('The database cannot be opened.');
    });
    if (!data || data.migrations.done === 0) return null;
    return within(this.timeoutMs, work(data)).catch((error: unknown) => {
      throw new CannotCheck(
        data.migrations.pending > 0
          ? 'The database has not been migrated to this version yet.'
          : `The database cannot be read: ${messageOf(error)}`,
      );
    });
  }

  async close(): Promise<void> {
    const closing = this.opened.then((data) => data?.close());
    await within(this.timeoutMs, closing).catch(() => {});
  }
}
