import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ForgeRig } from '../forge/index.js';
import { tools } from '../tools.js';
import { eventually } from './eventually.js';

const BIN = fileURLToPath(new URL('../../../bin/planlock.js', import.meta.url));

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
  const [prefix, address] =
    settings.kind === 'gitea' ? ['gitea', 'gitea-base-url'] : ['gh', 'gh-hostname'];
  return {
    [address]: settings.baseUrl,
    [`${prefix}-user`]: settings.user,
    [`${prefix}-token`]: settings.token,
    [`${prefix}-webhook-secret`]: settings.webhookSecret,
    'repo-allowlist': '127.0.0.1/acme/*',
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

/** The built `planlock server`, in a process of its own. Its data outlives restarts. */
export class PlanlockProcess {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'planlock-e2e-')));
  readonly dataDir = join(this.dir, 'data');
  /** Its temporary folder. */
  readonly tempDir = join(this.dir, 'tmp');
  /** Everything that it has printed, over all its starts. */
  log = '';
  url = '';
  private child: ChildProcess | null = null;

  constructor(
    private readonly rig: ForgeRig,
    private options: ServerOptions = {},
  ) {
    mkdirSync(this.tempDir);
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** `changes` last for later starts too. */
  async start(changes: ServerOptions = {}): Promise<this> {
    this.options = {
      ...this.options,
      ...changes,
      flags: { ...this.options.flags, ...changes.flags },
    };
    const env = { PATH: tools.path, HOME: this.dir, TMPDIR: this.tempDir, ...this.options.env };
    const child = spawn(process.execPath, [BIN, 'server', ...this.args()], { env });
    this.child = child;
    const from = this.log.length;
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => (this.log += chunk));
    const port = await eventually(
      () => {
        if (child.exitCode !== null) throw new Error(`The server exited:\n${this.log.slice(from)}`);
        return /"port":(\d+),"msg":"Ready/.exec(this.log.slice(from))?.[1];
      },
      () => `The server printed:\n${this.log}`,
    );
    this.url = `http://127.0.0.1:${port}`;
    this.rig.webhooks.sendTo(`${this.url}/events`);
    return this;
  }

  /** Resolves with the exit code once it has ended. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    const { child } = this;
    if (!child || child.exitCode !== null || child.signalCode !== null)
      return child?.exitCode ?? null;
    const closed = once(child, 'close');
    child.kill(signal);
    await closed;
    this.rig.webhooks.sendTo(null);
    return child.exitCode;
  }

  async restart(changes: ServerOptions = {}): Promise<void> {
    await this.stop();
    await this.start(changes);
  }

  /** Kills it and removes its data. */
  async destroy(): Promise<void> {
    await this.stop('SIGKILL');
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Runs a command such as `audit export` on its data dir. */
  cli(...args: string[]) {
    return runPlanlock([...args, '--data-dir', this.dataDir]);
  }

  auditEvents(repoId?: string) {
    return readAuditEvents(this.url, repoId);
  }

  private args(): string[] {
    const repoConfig = join(this.dir, 'repos.yaml');
    writeFileSync(repoConfig, this.options.repos ?? MANAGED_STATE);
    const flags = {
      ...forgeFlags(this.rig),
      host: '127.0.0.1',
      port: '0',
      'data-dir': this.dataDir,
      'repo-config': repoConfig,
      'api-secret': API_SECRET,
      'provider-mirror': tools.providerMirror,
      'default-tf-distribution': 'opentofu',
      // Otherwise polling could cover up for a webhook that is handled wrongly.
      'reconcile-interval': '1h',
      ...this.options.flags,
    };
    return Object.entries(flags).flatMap(([name, value]) =>
      value === null ? [] : `--${name}=${value}`,
    );
  }
}
