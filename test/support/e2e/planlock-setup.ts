import { execFile } from 'node:child_process';
import { BIN, type Flags } from '../cluster/node-process.js';
import type { ForgeRig } from '../forge/index.js';
import { tools } from '../tools.js';

export const API_SECRET = 'api-secret-of-the-tests';

export const MANAGED_STATE = 'repos:\n  - id: /.*/\n    managed_state: true\n';

export interface ServerOptions {
  /** The text of repos.yaml. By default every project has managed state. */
  repos?: string;
  /** Added to, or put in place of, the defaults. Null removes one. */
  flags?: Record<string, string | null>;
  env?: Record<string, string>;
}

export function forgeFlags({ settings }: ForgeRig): Record<string, string> {
  const prefix = settings.kind === 'github' ? 'gh' : settings.kind;
  const address = prefix === 'gitea' ? 'gitea-base-url' : `${prefix}-hostname`;
  return {
    [address]: settings.baseUrl,
    [`${prefix}-user`]: settings.user,
    [`${prefix}-token`]: settings.token,
    [`${prefix}-webhook-secret`]: settings.webhookSecret,
    'repo-allowlist': '127.0.0.1/acme/*',
  };
}

/** What every server in the tests has, unless a test says otherwise. */
export function serverFlags(rig: ForgeRig, repoConfig: string): Flags {
  return {
    ...forgeFlags(rig),
    port: '0',
    'repo-config': repoConfig,
    'api-secret': API_SECRET,
    'default-tf-distribution': 'opentofu',
    // Otherwise polling could cover up for a webhook that is handled wrongly.
    'reconcile-interval': '1h',
  };
}

/** Runs the built command to its end. */
export function runPlanlock(args: string[], env: Record<string, string> = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { env: { PATH: tools.path, ...env }, timeout: 120_000, maxBuffer: 2 ** 28 };
    execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

/** The audit log's events, oldest first: all, or those of one repository. */
export async function readAuditEvents(url: string, repoId?: string): Promise<any[]> {
  const reply = await fetch(`${url}/api/v1/audit/export`, {
    headers: { 'X-Atlantis-Token': API_SECRET },
  });
  if (!reply.ok) throw new Error(`The export was answered with ${reply.status}`);
  const records = (await reply.text())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return records
    .filter(({ type }) => type === 'event')
    .map(({ event }) => event)
    .filter(({ subject }) => repoId === undefined || subject.repo === repoId);
}
