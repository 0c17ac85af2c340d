import { randomBytes, randomUUID } from 'node:crypto';
import { link, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, messageOf, UserError } from '#core/errors';
import { makeSyncedDirectory, syncDirectory, writeSynced } from './durable-file.js';
import { KEY_BYTES } from './segments.js';

const KEY_LINE = /^[A-Za-z0-9+/]{43}=$/;
const MAKE_A_KEY = 'For a new installation, make a key with `openssl rand -base64 32`.';

/** Null if there is no such file. */
export async function readKeyFile(file: string): Promise<Buffer[] | null> {
  let text: string;
  try {
    text = await readFile(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return null;
    throw new UserError(
      `${file}: cannot read the encryption keys (${codeOf(error) ?? messageOf(error)}). Point --encryption-key-file at a file that this user can read.`,
    );
  }
  const keys = text.split('\n').flatMap((line, index) => parseLine(line.trim(), file, index + 1));
  if (keys.length > 0) return keys;
  throw new UserError(`${file}:1: there is no key. Restore the file from a backup. ${MAKE_A_KEY}`);
}

export function keyFileMissing(file: string): UserError {
  return new UserError(
    `${file}: the encryption key file does not exist. Restore it from a backup, or correct --encryption-key-file. ${MAKE_A_KEY}`,
  );
}

/** Leaves the file alone if another process was first, as that one may already use its key. */
export async function createKeyFile(file: string): Promise<void> {
  const draft = `${file}.${randomUUID()}.partial`;
  try {
    await makeSyncedDirectory(dirname(file));
    await writeSynced(draft, newKeyLine());
    await link(draft, file).catch((error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
    await syncDirectory(dirname(file));
  } catch (error) {
    throw new UserError(
      `${file}: cannot create the encryption key file (${codeOf(error) ?? messageOf(error)}). Make its directory writable, or point --encryption-key-file at an existing file.`,
    );
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}

/** Puts a new key on the first line. The file keeps its other lines, its owner and its mode. */
export async function addKeyToFile(given: string): Promise<void> {
  const file = await realpath(given);
  // Also a lock: of two that add a key at once, one would lose a key that may be in use by then.
  const draft = `${file}.new`;
  const refuse = (error: unknown): never => {
    throw new UserError(
      codeOf(error) === 'EEXIST'
        ? `${draft} exists. If no other rotation is under way, remove it and run this again.`
        : `${given}: cannot add a key (${codeOf(error) ?? messageOf(error)}). Run this as the file's owner, or put a key from \`openssl rand -base64 32\` on its first line yourself.`,
    );
  };
  const handle = await open(draft, 'wx', 0o600).catch(refuse);
  try {
    const { uid, gid, mode } = await stat(file);
    await handle.writeFile(newKeyLine() + (await readFile(file, 'utf8')));
    await handle.chown(uid, gid);
    await handle.chmod(mode);
    await handle.sync();
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    refuse(error);
  } finally {
    await handle.close();
  }
  await syncDirectory(dirname(file));
}

function newKeyLine(): string {
  return `${randomBytes(KEY_BYTES).toString('base64')}\n`;
}

function parseLine(line: string, file: string, number: number): Buffer[] {
  if (line === '' || line.startsWith('#')) return [];
  if (KEY_LINE.test(line)) return [Buffer.from(line, 'base64')];
  throw new UserError(
    `${file}:${number}: not a key. Each line must be ${KEY_BYTES} bytes in base64, as \`openssl rand -base64 32\` prints them.`,
  );
}
