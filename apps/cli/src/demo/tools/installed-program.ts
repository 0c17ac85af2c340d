import { open } from 'node:fs/promises';
import type { ProgramPackage } from './catalog.js';
import { findOnPath, isOpenToOthers, run, type Host } from './host.js';

/** The program on PATH, unless there is a reason to pass it over, which is then reported. */
export async function findInstalled(
  host: Host,
  program: ProgramPackage,
  onPassedOver: (notice: string) => void,
): Promise<string | undefined> {
  const file = findOnPath(host, program.name);
  if (file === undefined) return undefined;
  const objection = await objectionTo(host, program, file);
  if (objection === undefined) return file;
  onPassedOver(`Not using ${file}: ${objection}.`);
  return undefined;
}

/** Gitea refuses to run as root, so root starts it as nobody. */
export function runsAsNobody(host: Host, program: ProgramPackage): boolean {
  return host.isRoot && program.name === 'gitea';
}

async function objectionTo(
  host: Host,
  program: ProgramPackage,
  file: string,
): Promise<string | undefined> {
  if (runsAsNobody(host, program) && !isOpenToOthers(file)) return 'only root can run it';
  const isEngine = program.name === 'tofu' || program.name === 'terraform';
  if (isEngine && (await isScript(file))) return 'a wrapper script cannot work in the sandbox';
  const env = { ...host.env, CHECKPOINT_DISABLE: '1' };
  const output = await run(file, ['--version'], { env, timeout: 30_000 }).catch(() => '');
  const version = /\d+\.\d+/.exec(output)?.[0];
  if (version === undefined) return 'it does not tell its version';
  const isTooOld = isOlder(version, program.minimum);
  return isTooOld ? `it is version ${version}, and ${program.minimum} is needed` : undefined;
}

export function isOlder(version: string, other: string): boolean {
  return version.localeCompare(other, 'en', { numeric: true }) < 0;
}

export async function isScript(file: string): Promise<boolean> {
  const handle = await open(file);
  try {
    const { buffer } = await handle.read(Buffer.alloc(2), 0, 2, 0);
    return buffer.toString() === '#!';
  } finally {
    await handle.close();
  }
}
