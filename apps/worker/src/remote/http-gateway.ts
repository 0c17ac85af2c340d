import type { Readable } from 'node:stream';
import { z } from 'zod';
import { IDENTITY_KINDS, type IdentityTokens } from '#core/identity';
import { readText } from '#core/log-text';
import { RunGateway, type Lease, type RunReport, type RunSpec } from '#core/run-gateway';
import { RUNS_PATH, STATE_PATH, type WorkerFacts } from '#core/worker-protocol';
import type { Call, ServerClient } from './server-client.js';

/** The gate reads the forge, and a server may have to fetch the repository first. */
const CLAIM_TIMEOUT_MS = 240_000;
const REPORT_TIMEOUT_MS = 120_000;
/** Short, so that a server which hangs does not cost the lease. */
const BRIEF_TIMEOUT_MS = 10_000;

const claimAnswer = z.object({ spec: z.custom<RunSpec>((spec) => spec !== undefined).nullable() });
const identityAnswer = z.partialRecord(z.enum(IDENTITY_KINDS), z.string());
const heartbeatAnswer = z.object({ answer: z.enum(['continue', 'stop']) });

export class HttpGateway extends RunGateway {
  constructor(
    private readonly client: ServerClient,
    private readonly facts: WorkerFacts,
  ) {
    super();
  }

  /** The phase is the worker's role, which the server takes from its token. */
  async claim(runId: string): Promise<RunSpec | null> {
    const call = { body: this.facts, timeoutMs: CLAIM_TIMEOUT_MS };
    const { spec } = await this.client.ask(pathOf(runId, 'claim'), call, claimAnswer);
    if (spec?.managedState) spec.managedState.address = `${this.client.url}/${STATE_PATH}`;
    return spec;
  }

  async heartbeat({ runId, token }: Lease): Promise<'continue' | 'stop'> {
    const call = { leaseToken: token, timeoutMs: BRIEF_TIMEOUT_MS };
    return (await this.client.ask(pathOf(runId, 'heartbeat'), call, heartbeatAnswer)).answer;
  }

  begin(lease: Lease): Promise<void> {
    return this.send(lease, 'begin', { timeoutMs: BRIEF_TIMEOUT_MS });
  }

  renewIdentity({ runId, token }: Lease): Promise<IdentityTokens> {
    const call = { leaseToken: token, timeoutMs: BRIEF_TIMEOUT_MS };
    return this.client.ask(pathOf(runId, 'identity'), call, identityAnswer);
  }

  readSource({ runId, token }: Lease): Promise<Readable> {
    return this.client.download(pathOf(runId, 'source'), { leaseToken: token });
  }

  readBundle({ runId, token }: Lease): Promise<Readable> {
    return this.client.download(pathOf(runId, 'bundle'), { leaseToken: token });
  }

  writeBundle(lease: Lease, sealed: Readable): Promise<void> {
    return this.send(lease, 'bundle', { method: 'PUT', body: sealed });
  }

  writeRescuedState(lease: Lease, sealed: Readable): Promise<void> {
    return this.send(lease, 'rescued-state', { method: 'PUT', body: sealed });
  }

  appendLog(lease: Lease, from: number, lines: string[]): Promise<void> {
    return this.send(lease, 'log', { body: { from, lines }, timeoutMs: BRIEF_TIMEOUT_MS });
  }

  async finish(lease: Lease, report: RunReport): Promise<void> {
    const log = await readText(report.log);
    const shownLog = report.shownLog === report.log ? log : await readText(report.shownLog);
    const body = { ...report, log, shownLog };
    return this.send(lease, 'report', { body, timeoutMs: REPORT_TIMEOUT_MS });
  }

  release(lease: Lease): Promise<void> {
    return this.send(lease, 'release', { timeoutMs: BRIEF_TIMEOUT_MS });
  }

  private send({ runId, token }: Lease, verb: string, call: Call): Promise<void> {
    return this.client.send(pathOf(runId, verb), { ...call, leaseToken: token });
  }
}

/** The id comes from the queue, which anyone with Redis's password can write. */
function pathOf(runId: string, verb: string): string {
  return `${RUNS_PATH}/${encodeURIComponent(runId).replaceAll('.', '_')}/${verb}`;
}
