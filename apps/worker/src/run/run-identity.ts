import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf, UserError } from '#core/errors';
import { rivalsOf, termsOf, type Identities, type IdentityTokens } from '#core/identity';
import { LeaseLostError, type RunGateway, type RunSpec } from '#core/run-gateway';
import type { Redactor } from '#review/redactor';
import type { RunPaths } from '#sandbox/sandbox';
import type { Env } from './environment.js';
import { GCP_CONFIG_FILE, gcpConfig, identityVariables, tokenFileName } from './identity-files.js';

const DIR = 'identity';
const RETRY_MS = 5000;

interface Owner {
  spec: RunSpec;
  env: Env;
  /** `tools` is read-only to the run, and no part of a bundle. */
  workspace: Pick<RunPaths, 'tools'>;
  view: Pick<RunPaths, 'tools'>;
  redactor: Redactor;
  host: { logger: Logger };
}

/** Keeps a run's identity tokens in their files, and fresh. */
export class RunIdentity {
  /** Every token that the run has had. */
  readonly tokens: string[] = [];
  private current: IdentityTokens = {};
  private readonly closing = new AbortController();
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly run: Owner) {}

  /** Returns `passed` with the identity's variables, and without any that would outrank them. */
  async open(gateway: RunGateway, passed: Env): Promise<Env> {
    const { identity, lease, phase } = this.run.spec;
    if (!identity) return passed;
    if ('problem' in identity) throw new UserError(identity.problem);
    const { identities } = this;
    const dir = join(this.run.view.tools, DIR);
    await mkdir(this.hostDir);
    if (identities.gcp) {
      await this.write(GCP_CONFIG_FILE, JSON.stringify(gcpConfig(identities.gcp, dir)));
    }
    await this.store(identity.tokens);
    void this.keepFresh(gateway);
    const rivals = rivalsOf(identities);
    const sessionName = `planlock-${phase}-${lease.runId}`;
    return {
      ...Object.fromEntries(Object.entries(passed).filter(([name]) => !rivals.includes(name))),
      ...identityVariables({ identities, tokens: identity.tokens, dir, sessionName }),
    };
  }

  /** Nothing is written after this, so the workspace can be wiped. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.writing.catch(() => {});
  }

  private get identities(): Identities {
    return this.run.spec.credentials.identities ?? {};
  }

  private get hostDir(): string {
    return join(this.run.workspace.tools, DIR);
  }

  /** Goes on after a cancel: the engine still has to save its state. */
  private async keepFresh(gateway: RunGateway): Promise<void> {
    const { signal } = this.closing;
    const { lease } = this.run.spec;
    // Early, so that a server may be away for two thirds of a token's life.
    const intervalMs = Math.min(...termsOf(this.identities).map(({ ttlMs }) => ttlMs)) / 3;
    let pauseMs = intervalMs;
    while (await sleep(pauseMs, true, { signal }).catch(() => false)) {
      try {
        const tokens = await gateway.renewIdentity(lease);
        if (signal.aborted) return;
        await (this.writing = this.store(tokens));
        pauseMs = intervalMs;
      } catch (error) {
        if (error instanceof LeaseLostError) return;
        const fields = { runId: lease.runId, error: messageOf(error) };
        this.run.host.logger.warn(fields, "A run's identity could not be renewed");
        pauseMs = Math.min(intervalMs, RETRY_MS);
      }
    }
  }

  private async store(tokens: IdentityTokens): Promise<void> {
    const { redactor, env } = this.run;
    for (const { kind } of termsOf(this.identities)) {
      const token = tokens[kind];
      if (!token) throw new Error(`The server sent no ${kind} token.`);
      this.tokens.push(token);
      // The signature is all that is secret, and could be printed by itself.
      redactor.learn([token, signatureOf(token)]);
      await this.write(tokenFileName(kind), token);
    }
    // For the steps to come, unless something else has taken the variable.
    const name = this.identities.oidc?.tokenEnv;
    if (name && tokens.oidc && name in env && env[name] === this.current.oidc) {
      env[name] = tokens.oidc;
    }
    this.current = tokens;
  }

  /** A reader sees the old content or the new, never a part. */
  private async write(name: string, content: string): Promise<void> {
    const draft = join(this.hostDir, '.partial');
    await rm(draft, { force: true });
    await writeFile(draft, content, { flag: 'wx', mode: 0o444 });
    await rename(draft, join(this.hostDir, name));
  }
}

export function signatureOf(token: string): string {
  return token.slice(token.lastIndexOf('.') + 1);
}
