import { Command } from 'commander';
import { UnavailableError, UserError } from '#core/errors';
import { auditCommand } from './audit-command.js';
import { backupCommand, moveCommand, restoreCommand, unfreezeCommand } from './backup-commands.js';
import { demoCommand } from './demo-command.js';
import { doctorCommand } from './doctor-command.js';
import { githubAppCommand } from './github-app-command.js';
import { keysCommand } from './keys-command.js';
import { projectsCommand } from './projects-command.js';
import { reviewCommand } from './review-command.js';
import { MANIFEST } from './manifest.js';
import { runsCommand } from './runs-command.js';
import { serverCommand } from './server-command.js';
import { validateCommand } from './validate-command.js';
import { workerCommand } from './worker-command.js';

const program = new Command('planlock')
  .description(MANIFEST.description)
  .version(MANIFEST.version)
  .enablePositionalOptions()
  .addCommand(serverCommand())
  .addCommand(workerCommand())
  .addCommand(doctorCommand())
  .addCommand(demoCommand())
  .addCommand(githubAppCommand())
  .addCommand(validateCommand())
  .addCommand(projectsCommand())
  .addCommand(reviewCommand())
  .addCommand(backupCommand())
  .addCommand(restoreCommand())
  .addCommand(unfreezeCommand())
  .addCommand(moveCommand())
  .addCommand(keysCommand())
  .addCommand(auditCommand())
  .addCommand(runsCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(
    error instanceof UserError || error instanceof UnavailableError ? error.message : error,
  );
  process.exit(1);
}
