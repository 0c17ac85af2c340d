import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { UserError } from '#core/errors';
import { auditCommand } from './audit-command.js';
import { demoCommand } from './demo-command.js';
import { reviewCommand } from './review-command.js';
import { runsCommand } from './runs-command.js';
import { serverCommand } from './server-command.js';

// This file runs from dist/apps/cli/src.
const manifest: { version: string; description: string } = JSON.parse(
  readFileSync(new URL('../../../../package.json', import.meta.url), 'utf8'),
);

const program = new Command('planlock')
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .addCommand(serverCommand())
  .addCommand(demoCommand())
  .addCommand(reviewCommand())
  .addCommand(auditCommand())
  .addCommand(runsCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof UserError ? error.message : error);
  process.exit(1);
}
