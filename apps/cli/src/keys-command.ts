import { Command } from 'commander';
import { parseFlagArguments, STORAGE_FLAGS, type Flag } from '#config/flags';
import { parseDuration } from '#config/flags/duration';
import { loadStorageSettings } from '#config/load-settings';
import { UserError } from '#core/errors';
import type { RotationResult } from '#server/master-keys/rotation-files';
import { flagCommand } from './flag-command.js';

const USUAL_WAIT = '3m';

const ROTATE_FLAGS: Flag[] = [
  { name: 'new-key', boolean: true, description: 'write a new key into --encryption-key-file' },
  {
    name: 'revoke-signing-keys',
    boolean: true,
    description: "after a leak: also replace the identity issuer's keys, without overlap",
  },
  { name: 'wait', description: 'how long servers may take to see it', defaultText: USUAL_WAIT },
  ...STORAGE_FLAGS,
];

async function rotate(argv: string[]): Promise<void> {
  const {
    'new-key': newKey,
    'revoke-signing-keys': revoke,
    wait = USUAL_WAIT,
    ...given
  } = parseFlagArguments(argv, ROTATE_FLAGS);
  const waitMs = parseDuration(String(wait));
  if (waitMs === undefined) throw new UserError('--wait needs a duration, such as `90s` or `5m`.');
  const settings = await loadStorageSettings(given, process.env);
  const { rotateKeys } = await import('#server/rotate-keys');
  const { keyFileOf } = await import('#server/storage');
  const options = { newKey: newKey === true, revokeSigningKeys: revoke === true, waitMs };
  report(await rotateKeys(settings, { ...options, say: console.log }), keyFileOf(settings));
}

function report({ keyId, rewrapped, failed, examples, revoked }: RotationResult, file: string) {
  if (revoked > 0) console.log(`Signing keys revoked: ${revoked}. A new one signs from now on.`);
  if (rewrapped > 0) console.log(`Rewrapped ${rewrapped} keys under master key ${keyId}.`);
  if (failed > 0) {
    throw new UserError(
      `Left as they were, being damaged or under a key that ${file} lacks: ${failed}, such as ${examples.join(', ')}. Put any missing key back on a later line, and run this again before you remove one.`,
    );
  }
  if (rewrapped > 0) {
    console.log(
      `Keep a copy of ${file} somewhere else, now: earlier copies no longer open this data.\nThe keys on its later lines are needed only for earlier backups.`,
    );
  } else if (revoked === 0) {
    throw new UserError(
      `Everything is under ${keyId} already, the first key of ${file}. To rotate, put a new key (\`openssl rand -base64 32\`) on the first line on every server, or give --new-key.`,
    );
  }
}

export function keysCommand(): Command {
  const description = 'bring all data under a new master key; the servers may be running';
  return new Command('keys')
    .description('manage the master key')
    .addCommand(
      flagCommand('rotate', description, ROTATE_FLAGS).action(
        (_options: unknown, { args }: Command) => rotate(args),
      ),
    );
}
