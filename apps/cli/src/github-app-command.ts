import type { Command } from 'commander';
import { type Flag, parseFlagArguments } from '#config/flags';
import { UserError } from '#core/errors';
import { flagCommand } from './flag-command.js';

const USUAL_FILE = 'github-app.yaml';

const FLAGS: Flag[] = [
  { name: 'atlantis-url', description: 'address at which GitHub will reach the server' },
  { name: 'gh-org', description: 'organisation that will own the App; without it, you do' },
  { name: 'gh-hostname', description: 'host name or URL of GitHub', defaultText: 'github.com' },
  { name: 'out', description: 'new file for the flags of the App', defaultText: USUAL_FILE },
  { name: 'port', description: 'port on 127.0.0.1 for your browser', defaultText: 'any free one' },
];

function readUrl(flag: string, text: string): string {
  if (/^https?:\/\/[^@?#]+$/.test(text) && URL.canParse(text)) return text.replace(/\/+$/, '');
  throw new UserError(`--${flag} must be a URL such as \`https://example.com\`.`);
}

async function register(argv: string[]): Promise<void> {
  const given = parseFlagArguments(argv, FLAGS);
  const text = (name: string, usual = '') => String(given[name] ?? usual);
  const [host, org, port] = [text('gh-hostname', 'github.com'), text('gh-org'), text('port', '0')];
  if (!/^[\w-]*$/.test(org)) throw new UserError('--gh-org must be the name in its URL.');
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new UserError('--port must be a port.');
  const options = {
    serverUrl: readUrl('atlantis-url', text('atlantis-url')),
    baseUrl: readUrl('gh-hostname', host.includes('://') ? host : `https://${host}`),
    org,
    file: text('out', USUAL_FILE),
    port: Number(port),
  };
  const { registerApp } = await import('./github-app/register-app.js');
  await registerApp(options, console.log);
}

export function githubAppCommand(): Command {
  const description = 'register a GitHub App for Planlock, through your browser';
  return flagCommand('github-app', description, FLAGS).action(
    (_options: unknown, { args }: Command) => register(args),
  );
}
