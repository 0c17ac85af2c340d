import { createPublicKey, type KeyObject } from 'node:crypto';
import { open, readFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { Command } from 'commander';
import { STORAGE_FLAGS } from '#config/flags';
import { messageOf, UserError } from '#core/errors';
import { verifyExport } from '#server/audit/verify-export';
import { flagCommand } from './flag-command.js';
import { withStoredData } from './with-stored-data.js';

export function auditCommand(): Command {
  return new Command('audit')
    .description('export and verify the audit log')
    .addCommand(
      flagCommand('export', 'print the whole log as signed JSON Lines', STORAGE_FLAGS).action(
        (_options: unknown, { args }: Command) =>
          withStoredData(args, ({ audit }) =>
            pipeline(audit.export(), process.stdout, { end: false }),
          ),
      ),
    )
    .addCommand(
      flagCommand('key', 'print the public key that verifies exports', STORAGE_FLAGS).action(
        (_options: unknown, { args }: Command) =>
          withStoredData(
            args,
            async ({ audit }) => void process.stdout.write(audit.publicKeyPem()),
          ),
      ),
    )
    .addCommand(
      new Command('verify')
        .description('check an export, without the server or its data')
        .argument('<file>', 'what `planlock audit export` printed')
        .requiredOption('--key <file>', 'what `planlock audit key` printed')
        .option(
          '--head <hash>',
          'a chain head, as apply comments quote it, that must be in it; may be repeated',
          (hash: string, earlier: string[] | undefined) => [...(earlier ?? []), hash],
        )
        .action(verify),
    );
}

async function verify(file: string, options: { key: string; head?: string[] }): Promise<void> {
  const key = await readPublicKey(options.key);
  const verdict = await open(file)
    .then((handle) => verifyExport(handle.readLines(), key, options.head))
    .catch((error: unknown) => {
      throw new UserError(`Cannot read ${file}: ${messageOf(error)}`);
    });
  if (!verdict.valid) throw new UserError(`${file}:${verdict.line}: not valid: ${verdict.why}.`);
  console.log(`Valid: ${verdict.head.seq} events, head ${verdict.head.hash}`);
}

/** `source` is a file, or the key itself. */
async function readPublicKey(source: string): Promise<KeyObject> {
  const remedy =
    'Save the output of `planlock audit key` or of /api/v1/audit/key, and give that file.';
  let key: KeyObject;
  try {
    key = createPublicKey(source.includes('-----BEGIN') ? source : await readFile(source));
  } catch (error) {
    throw new UserError(`\`--key\` is not a readable public key (${messageOf(error)}). ${remedy}`);
  }
  if (key.asymmetricKeyType === 'ed25519') return key;
  throw new UserError(`\`--key\` is not an Ed25519 key. ${remedy}`);
}
