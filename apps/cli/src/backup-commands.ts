import type { Command } from 'commander';
import { parseFlagArguments, STORAGE_FLAGS, type Flag } from '#config/flags';
import { loadStorageSettings } from '#config/load-settings';
import { UserError } from '#core/errors';
import type { Restored } from '#server/restore-backup';
import { flagCommand } from './flag-command.js';

const RESTORE_FLAGS: Flag[] = [
  {
    name: 'in-place',
    boolean: true,
    description: 'take no file: void and freeze a database that was restored by other means',
  },
  ...STORAGE_FLAGS,
];

const settingsOf = (argv: string[]) =>
  loadStorageSettings(parseFlagArguments(argv, STORAGE_FLAGS), process.env);

export function backupCommand(): Command {
  return flagCommand('backup', 'save SQLite and its artifacts in one file', STORAGE_FLAGS)
    .argument('<file>', 'the archive to write')
    .action(async (file: string, _options: unknown, { args }: Command) => {
      if (file.startsWith('-')) throw new UserError('Give the file first, then the flags.');
      const settings = await settingsOf(args.slice(1));
      const { takeBackup } = await import('#server/take-backup');
      const { keyFileOf } = await import('#server/storage');
      await takeBackup(settings, file);
      console.log(
        `Wrote ${file}.\nIt does not hold the master key, and cannot be restored without it. Keep a copy of ${keyFileOf(settings)} somewhere else.`,
      );
    });
}

export function restoreCommand(): Command {
  return flagCommand(
    'restore',
    'restore a backup, void its plans and freeze applies',
    RESTORE_FLAGS,
  )
    .argument('[file]', 'what `planlock backup` wrote')
    .action(async (first: string | undefined, _options: unknown, { args }: Command) => {
      const file = first?.startsWith('-') ? undefined : first;
      const flags = args.slice(file === undefined ? 0 : 1);
      const { 'in-place': inPlace = false, ...given } = parseFlagArguments(flags, RESTORE_FLAGS);
      if (inPlace === (file !== undefined)) {
        throw new UserError("Give either the backup's file, before the flags, or --in-place.");
      }
      const settings = await loadStorageSettings(given, process.env);
      const { restoreBackup, restoreInPlace } = await import('#server/restore-backup');
      const restored = await (file === undefined
        ? restoreInPlace(settings)
        : restoreBackup(settings, file));
      console.log(describe(restored));
    });
}

function describe({ takenAt, plans, approvals, unresolvedApplies, lostStates }: Restored): string {
  const lost = `The artifact store lacks ${lostStates.length} of the managed state versions, such as ${lostStates[0]}. A project cannot be planned without its latest: put the files back.`;
  return [
    takenAt ? `Restored the backup of ${takenAt}.` : 'Marked the database as restored.',
    `Plans voided: ${plans}. Approvals ended: ${approvals}. Running applies, now unresolved: ${unresolvedApplies}.`,
    'All sessions and personal API tokens have ended.',
    'Managed state may be older than reality: it lacks whatever was applied after the backup.',
    ...(lostStates.length > 0 ? [lost] : []),
    'Applies are frozen. Check the projects applied since, then lift the freeze in the console or with `planlock unfreeze`.',
  ].join('\n');
}

export function unfreezeCommand(): Command {
  const description = 'lift the freeze on applies; on SQLite, with the server stopped';
  return flagCommand('unfreeze', description, STORAGE_FLAGS).action(
    async (_options: unknown, { args }: Command) => {
      const settings = await settingsOf(args);
      const { liftFreeze } = await import('#server/restore-backup');
      console.log((await liftFreeze(settings)) ? 'Lifted the freeze.' : 'Applies were not frozen.');
    },
  );
}

export function moveCommand(): Command {
  const description = "move a stopped server's --data-dir to --database-url and --artifact-store";
  return flagCommand('move', description, STORAGE_FLAGS).action(
    async (_options: unknown, { args }: Command) => {
      const settings = await settingsOf(args);
      const { moveToPostgres } = await import('#server/move-to-postgres');
      const { rows, artifacts, auditHead } = await moveToPostgres(settings);
      console.log(
        [
          `Moved ${rows} rows and ${artifacts} artifacts. The audit log is valid: ${auditHead.seq} events, head ${auditHead.hash}`,
          'Start the servers with this --database-url, --artifact-store and --encryption-key-file.',
          'Plans stay valid with the same repos.yaml, engines, --sandbox, --pass-env and --provider-mirror.',
          `No server starts on the SQLite data in ${settings.dataDir} any more.`,
        ].join('\n'),
      );
    },
  );
}
