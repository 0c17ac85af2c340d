import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { onTestFinished } from 'vitest';
import type { RunSpec } from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import { sealStream } from '#seal/cipher';
import { Database } from '#server/database/database';
import { OutboxMessage } from '#server/outbox/outbox-message.entity';
import { planResult } from '../property/scripted-engine.js';
import { TestServer } from '../property/test-server.js';
import type { ForgeRig, RigRepo } from './forge/index.js';

export const projectFiles = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [
      `p${index}/main.tf`,
      'output "a" { value = 1 }\n',
    ]),
  );

/** The real server on the test's clock, for one test. Every plan has a change and every apply works. */
export class ScriptedRuns {
  /** The runs that were claimed. */
  readonly specs: RunSpec[] = [];

  private constructor(readonly server: TestServer) {}

  static async start(rig: ForgeRig, repo: RigRepo, flags = {}): Promise<ScriptedRuns> {
    const dir = await mkdtemp(join(tmpdir(), 'planlock-scripted-'));
    const server = new TestServer(rig, repo.id, dir, flags);
    onTestFinished(async () => {
      rig.api.clear();
      await server.stop();
      await rm(dir, { recursive: true, force: true, maxRetries: 5 });
    });
    await server.start();
    return new ScriptedRuns(server);
  }

  /** Moves the clock, and lets the server do all that is then due. */
  async pass(ms = 0): Promise<void> {
    await this.server.settled();
    this.server.nowMs += ms;
    await this.server.settled();
  }

  /** No message is left that could still say something twice. */
  async isIdle(): Promise<boolean> {
    await this.server.settled();
    return !(await this.server.app.get(Database).read((tx) => tx.exists(OutboxMessage)));
  }

  /** Claims and ends every run of the phase that is offered. `during` comes between the two. */
  async work(phase: Phase, during: () => unknown = () => {}): Promise<void> {
    await this.server.settled();
    const offered = this.server.queue.offered[phase];
    for (const runId of offered) {
      offered.delete(runId);
      const spec = await this.server.gateway.claim(runId, phase);
      if (!spec) continue;
      this.specs.push(spec);
      await during();
      await this.finish(spec);
    }
    await this.server.settled();
  }

  private async finish({ phase, lease, project: { dir }, bundleKey }: RunSpec): Promise<void> {
    const { gateway } = this.server;
    const logs = { log: '', shownLog: '' };
    if (phase === 'apply') {
      const result = { output: '', completed: [], stateRescued: false, lineage: dir };
      return gateway.finish(lease, { phase, result: { ...result, outcome: 'applied' }, ...logs });
    }
    await gateway.writeBundle(lease, sealStream(Readable.from([Buffer.from(dir)]), bundleKey));
    const result = planResult({ name: dir, dir, from: 'none', to: 'one' });
    return gateway.finish(lease, { phase, result, ...logs });
  }
}
