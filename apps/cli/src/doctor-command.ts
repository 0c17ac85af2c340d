import type { Command } from 'commander';
import { parseFlagArguments, SERVER_FLAGS, type Flag } from '#config/flags';
import { parseDuration } from '#config/flags/duration';
import { UserError } from '#core/errors';
import { formatReport, hasFailure } from './doctor/report.js';
import { flagCommand } from './flag-command.js';

const USUAL_TIMEOUT = '60s';
const LONGEST_TIMEOUT_MS = 60 * 60_000;

const DOCTOR_FLAGS: Flag[] = [
  { name: 'repo', list: true, description: 'check only these repositories (command line only)' },
  { name: 'format', description: 'text or json (command line only)', defaultText: 'text' },
  {
    name: 'check-timeout',
    description: 'how long one check may take (command line only)',
    defaultText: USUAL_TIMEOUT,
  },
  ...SERVER_FLAGS,
];

async function doctor(argv: string[]): Promise<void> {
  const {
    repo = '',
    format = 'text',
    'check-timeout': timeout = USUAL_TIMEOUT,
    ...given
  } = parseFlagArguments(argv, DOCTOR_FLAGS);
  if (format !== 'text' && format !== 'json') {
    throw new UserError('--format must be `text` or `json`.');
  }
  const timeoutMs = parseDuration(String(timeout));
  if (!timeoutMs || timeoutMs > LONGEST_TIMEOUT_MS) {
    throw new UserError('--check-timeout needs a duration of up to an hour, such as `30s`.');
  }
  const repos = String(repo)
    .split(',')
    .flatMap((id) => id.trim() || []);
  const { examine } = await import('./doctor/examine.js');
  const findings = await examine(given, { env: process.env, repos, timeoutMs });
  await new Promise((done) => process.stdout.write(formatReport(findings, format), done));
  // A check that ran out of time may still hold a connection.
  process.exit(hasFailure(findings) ? 1 : 0);
}

export function doctorCommand(): Command {
  const description = "check a server's set-up, with its flags; changes nothing";
  return flagCommand('doctor', description, DOCTOR_FLAGS).action(
    (_options: unknown, { args }: Command) => doctor(args),
  );
}
