import { execFile } from 'node:child_process';
import { statfs } from 'node:fs/promises';
import type { RunLimits } from '#core/run-limits';
import type { Place } from '../sandbox.js';
import { unnamedBytesOf } from './process-usage.js';

const WALK_AT_LEAST_EVERY_MS = 10_000;
const REST_PER_WALK = 10;

/**
 * How much a run has on disk. Walking its directories is costly, so that waits until the file
 * system has lost enough space for a limit to be near, or some time has passed.
 */
export class DiskGauge {
  bytes = 0;
  hasOversizedFile = false;
  private readonly dirs = new Set<string>();
  private free: number | null = null;
  private lostSinceWalk = 0;
  private walkIsDueAt = performance.now() + WALK_AT_LEAST_EVERY_MS;
  private restsUntil = 0;

  constructor(private readonly limits: Pick<RunLimits, 'disk' | 'fileSize'>) {}

  async noteFreeSpace({ host }: Place): Promise<void> {
    const { bfree, bsize } = await statfs(host.tools);
    const free = bfree * bsize;
    this.lostSinceWalk += Math.max(0, (this.free ?? free) - free);
    this.free = free;
  }

  async isWorthWalking(place: Place, when: 'running' | 'ended'): Promise<boolean> {
    await this.noteFreeSpace(place);
    const now = performance.now();
    if (when === 'running' && now < this.restsUntil) return false;
    const room = Math.min(this.limits.disk - this.bytes, this.limits.fileSize);
    return this.lostSinceWalk >= room / 2 || now >= this.walkIsDueAt;
  }

  /** By `du` and `find`, which cope with any depth and with files that come and go. */
  async walk({ host, readAll }: Place, pids: number[]): Promise<void> {
    const { disk, fileSize } = this.limits;
    const start = performance.now();
    this.lostSinceWalk = 0;
    for (const dir of [host.repo, host.data, host.home, host.tmp]) this.dirs.add(dir);
    if (disk < Infinity) {
      const sizes = await outputOf([...readAll, 'du', '-skc', ...this.dirs]);
      const kib = Number(/(\d+)\s+total\n$/.exec(sizes)?.[1] ?? 0);
      this.bytes = kib * 1024 + (await unnamedBytesOf(pids));
    }
    if (fileSize < Infinity) {
      const search = ['-type', 'f', '-size', `+${fileSize}c`, '-print', '-quit'];
      this.hasOversizedFile =
        (await outputOf([...readAll, 'find', ...this.dirs, ...search])) !== '';
    }
    const end = performance.now();
    this.restsUntil = end + Math.min((end - start) * REST_PER_WALK, WALK_AT_LEAST_EVERY_MS);
    this.walkIsDueAt = end + Math.max((end - start) * REST_PER_WALK, WALK_AT_LEAST_EVERY_MS);
  }
}

/** Both programs fail if a file goes while they look, and still print what they found. */
function outputOf([program = '', ...args]: string[]): Promise<string> {
  const options = { env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' }, maxBuffer: 16 * 1024 * 1024 };
  return new Promise((resolve) => execFile(program, args, options, (_, stdout) => resolve(stdout)));
}
