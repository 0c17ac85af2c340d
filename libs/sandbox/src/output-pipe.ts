import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Only a program can make a pipe, and starting one holds up this whole process. */
const MADE_AT_ONCE = 16;

/** Open, without a name and never used. No child inherits them. */
const spare: { readFd: number; writeFd: number }[] = [];

/**
 * One real pipe for a command's standard output and error. Node's own "pipes" are sockets: two of
 * them lose the order of writes, and a script cannot open `/dev/stderr` on one.
 * Pipes for other runs are made in `dir` too, so no living process of a run may be able to see it.
 */
export async function openOutputPipe(dir: string): Promise<{ reader: Socket; writeFd: number }> {
  let pipe = spare.pop();
  for (; pipe === undefined; pipe = spare.pop()) await makeSpares(dir);
  const reader = new Socket({ fd: pipe.readFd, readable: true, writable: false });
  return { reader, writeFd: pipe.writeFd };
}

async function makeSpares(dir: string): Promise<void> {
  const paths = Array.from({ length: MADE_AT_ONCE }, () => join(dir, `pipe-${randomUUID()}`));
  try {
    await promisify(execFile)('mkfifo', ['-m', '600', ...paths]);
    for (const path of paths) spare.push(openBothEnds(path));
  } finally {
    for (const path of paths) rmSync(path, { force: true });
  }
}

function openBothEnds(path: string) {
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return { readFd, writeFd: openSync(path, constants.O_WRONLY) };
  } catch (error) {
    closeSync(readFd);
    throw error;
  }
}
