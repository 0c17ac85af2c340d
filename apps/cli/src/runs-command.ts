import { Command } from 'commander';
import { STORAGE_FLAGS } from '#config/flags';
import { UserError } from '#core/errors';
import type { RunArtifact } from '#server/stored-data';
import { flagCommand } from './flag-command.js';
import { withStoredData } from './with-stored-data.js';

export function runsCommand(): Command {
  return new Command('runs')
    .description('read what a run left behind')
    .addCommand(printCommand('log', "print a run's whole redacted output"))
    .addCommand(
      printCommand(
        'rescued-state',
        'print the state that an apply could not save, secrets included',
      ),
    );
}

function printCommand(artifact: RunArtifact, description: string): Command {
  return flagCommand(artifact, description, STORAGE_FLAGS)
    .argument('<run>', "the run's id")
    .action((runId: string, _options: unknown, { args }: Command) => {
      if (runId.startsWith('-')) throw new UserError("Give the run's id first, then the flags.");
      return withStoredData(args.slice(1), async (data) => {
        process.stdout.write(await data.readRunArtifact(artifact, runId));
      });
    });
}
