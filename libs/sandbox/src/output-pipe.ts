import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants, openSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';

/**
 * One real pipe for a command's standard output and error. Node's own "pipes" are sockets: two of
 * them lose the order of writes, and a script cannot open `/dev/stderr` on one.
 */
export async function openOutputPipe(dir: string): Promise<{ reader: Socket; writeFd: number }> {
  const path = join(dir, `pipe-${randomUUID()}`);
  await promisify(execFile)('mkfifo', ['-m', '600', path]);
  try {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeFd = openSync(path, constants.O_WRONLY);
    return { reader: new Socket({ fd, readable: true, writable: false }), writeFd };
  } finally {
    unlinkSync(path);
  }
}
