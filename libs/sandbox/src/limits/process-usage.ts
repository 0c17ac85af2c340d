import { readdirSync, readFileSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';

const SHARED_FOR_MS = 200;

interface Family {
  children: Map<number, number[]>;
  /** By session id. Without a sandbox, an orphan is found only by its session. */
  sessions: Map<number, number[]>;
}

let latest: { at: number; family: Family } | null = null;

/** `/proc` is in memory, and reading it directly costs a tenth of going through the thread pool. */
function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

function addTo(groups: Map<number, number[]>, key: number, pid: number): void {
  if (!groups.get(key)?.push(pid)) groups.set(key, [pid]);
}

/** One reading serves all the runs of a worker. */
function readFamily(): Family {
  if (latest && performance.now() - latest.at < SHARED_FOR_MS) return latest.family;
  const family: Family = { children: new Map(), sessions: new Map() };
  for (const name of process.platform === 'linux' ? readdirSync('/proc') : []) {
    const line = /^\d+$/.test(name) ? readProc(name, 'stat') : '';
    const [, parent, , session] = line.slice(line.lastIndexOf(')') + 2).split(' ', 4);
    if (session === undefined) continue;
    addTo(family.children, Number(parent), Number(name));
    addTo(family.sessions, Number(session), Number(name));
  }
  latest = { at: performance.now(), family };
  return family;
}

/** `root` leads a session. */
export function processesUnder(root: number): number[] {
  const { children, sessions } = readFamily();
  const found = new Set([root, ...(sessions.get(root) ?? [])]);
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

const RESIDENT = /^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm;
const PROPORTIONAL = /^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+)/gm;

const sum = (numbers: number[]) => numbers.reduce((total, one) => total + one, 0);

function bytesIn(text: string, fields: RegExp): number {
  return 1024 * sum(Array.from(text.matchAll(fields), ([, kib]) => Number(kib)));
}

/**
 * Leaves out mapped files, such as a provider's binary, which the system can drop. The quick count
 * has pages that forks share once for each, so above `limit` the slow and exact one decides.
 */
export async function memoryOf(pids: number[], limit: number): Promise<number> {
  const quick = pids.map((pid) => bytesIn(readProc(pid, 'status'), RESIDENT));
  if (sum(quick) <= limit) return sum(quick);
  let total = 0;
  for (const pid of pids) {
    const rollup = await readFile(`/proc/${pid}/smaps_rollup`, 'latin1').catch(() => '');
    total += rollup.includes('Pss_Anon')
      ? bytesIn(rollup, PROPORTIONAL)
      : bytesIn(readProc(pid, 'status'), RESIDENT);
  }
  return total;
}

/** Files that are open but have no name, and so are in no directory. */
export async function unnamedBytesOf(pids: number[]): Promise<number> {
  const files = new Map<string, number>();
  for (const pid of pids) {
    for (const fd of await readdir(`/proc/${pid}/fd`).catch(() => [])) {
      const file = await stat(`/proc/${pid}/fd/${fd}`).catch(() => null);
      if (file?.isFile() && file.nlink === 0)
        files.set(`${file.dev} ${file.ino}`, file.blocks * 512);
    }
  }
  return sum([...files.values()]);
}
