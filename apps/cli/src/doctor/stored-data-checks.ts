import { access, constants, stat } from 'node:fs/promises';
import type { StorageSettings } from '#config/settings';
import { messageOf, UserError } from '#core/errors';
import { SealBrokenError } from '#seal/cipher';
import { keyFileMissing, readKeyFile } from '#seal/key-file';
import { KeyRing, masterKeyMissing } from '#seal/key-ring';
import { describeLocation } from '#server/database/open-database';
import type { KeyCount } from '#server/inspect-data';
import { databaseOf, keyFileOf } from '#server/storage';
import { failure, listed, ok, orElse, unchecked, warning, type Verdict } from './finding.js';
import type { Records } from './records.js';
import { verdictOfError } from './run-check.js';
import { assertWritableDir } from './writable.js';

const MOST_NAMED = 5;

function judgeSchema(place: string, migrations = { done: 0, pending: 0 }): Verdict {
  const { done, pending } = migrations;
  if (done === 0) {
    return warning(
      `${place} holds no Planlock data. The first start creates it.`,
      "If a server has run before, give its --data-dir or --database-url, and run this as the server's user.",
    );
  }
  if (pending === 0) return ok(`${place} has this version's schema (${done} migrations).`);
  return warning(
    `${place} is from an earlier version: the next start runs ${pending} of ${done + pending} migrations.`,
    'Run `planlock backup` with the earlier version first. It cannot open the data afterwards.',
  );
}

export async function checkDatabase(storage: StorageSettings, records: Records) {
  const location = databaseOf(storage);
  const place = describeLocation(location);
  const data = await records.opened;
  await assertWritableDir(storage.dataDir, '--data-dir');
  if (typeof location === 'string') {
    if (data) await access(location, constants.W_OK);
  } else if (!(await data?.isWritable())) {
    const remedy = 'Make this user the owner of the database, and name the primary server.';
    return [failure(`${place} is read-only, or lets this user create no table.`, remedy)];
  }
  return [judgeSchema(place, data?.migrations)];
}

/** A secret mounted into a container is another user's, and is read through these very bits. */
export function judgeKeyMode(file: string, mode: number, isOwn: boolean): Verdict[] {
  if ((mode & 0o066) === 0) return [];
  const power = mode & 0o022 ? 'change' : 'read';
  const message = `${file} has mode ${(mode & 0o777).toString(8)}, so other users can ${power} it.`;
  const remedy = isOwn
    ? `Run \`chmod 600 ${file}\`.`
    : "Unless it is mounted into a container of the server's own, give it to the server's user with mode 600.";
  const isExposed = power === 'change' || (isOwn && (mode & 0o004) !== 0);
  return [(isExposed ? failure : warning)(message, remedy)];
}

function judgeDataKeys({ opened, missing, damaged }: KeyCount): Verdict[] {
  const faults = missing.map((id) => verdictOfError(masterKeyMissing(id)));
  if (damaged.length > 0) {
    const examples = listed(damaged.slice(0, MOST_NAMED));
    const message = `Damaged data keys: ${damaged.length}, such as ${examples}.`;
    faults.push(failure(message, 'Restore a backup, if that data is still needed.'));
  }
  return orElse(faults, `It opens this installation's secrets, and its data keys (${opened}).`);
}

async function tryRing(ring: KeyRing, records: Records): Promise<Verdict[]> {
  const refusal = await records.read((data) =>
    data.checkRing(ring).then(
      () => null,
      (error: unknown) => {
        if (error instanceof UserError) return verdictOfError(error);
        if (!(error instanceof SealBrokenError)) throw error;
        return failure(messageOf(error), 'Restore the database from a backup.');
      },
    ),
  );
  if (refusal) return [refusal];
  const count = await records.read((data) => data.tryDataKeys(ring));
  return count ? judgeDataKeys(count) : [ok('The key file is valid. Nothing is stored yet.')];
}

export async function checkKey(storage: StorageSettings, records: Records): Promise<Verdict[]> {
  const file = keyFileOf(storage);
  const keys = await readKeyFile(file);
  if (!keys) {
    const isNew = await records.opened.then(
      (data) => data === null,
      () => false,
    );
    if (!isNew || storage.encryptionKeyFile !== null) throw keyFileMissing(file);
    return [unchecked(`There is no key yet. The first start makes ${file}.`)];
  }
  const { mode, uid } = await stat(file);
  return [
    ...judgeKeyMode(file, mode, uid === process.getuid?.()),
    ...(await tryRing(new KeyRing(keys), records).catch((error) => [verdictOfError(error)])),
  ];
}
