import { availableParallelism } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';

const BUSY_START_MS = 2000;

/**
 * A plan begins by using the processor, for `init` and its providers, and later mostly waits for
 * a cloud. So no more begin at once than there are cores, which finishes the first ones sooner.
 */
export class StartPacer {
  private readonly starting: LimitFunction;

  constructor(
    cores = availableParallelism(),
    private readonly busyMs = BUSY_START_MS,
  ) {
    this.starting = pLimit(cores);
  }

  /** `work` calls `stepAside` if no other run should have to wait for its start. */
  run(work: (stepAside: () => void) => Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      void this.starting(
        () =>
          new Promise<void>((free) => {
            const timer = setTimeout(free, this.busyMs);
            resolve(
              work(free).finally(() => {
                clearTimeout(timer);
                free();
              }),
            );
          }),
      );
    });
  }
}
