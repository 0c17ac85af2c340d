import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { assert } from 'vitest';
import {
  type ApplyResult,
  type ApplyRunSpec,
  LeaseLostError,
  type PlanRunSpec,
  type RunSpec,
} from '#core/run-gateway';
import type { Phase } from '#core/workflow';
import { openStream, sealStream } from '#seal/cipher';
import type { Tree } from './content.js';
import type { ApplyRecord, Ledger, PlanRecord } from './ledger.js';
import { approvedPlans, judgeApply } from './oracle.js';
import { type ApplyEnding, carryOut, makePlan, planResult, readTree } from './scripted-engine.js';
import type { Tally } from './tally.js';
import { PASSWORDS, type TestServer } from './test-server.js';

interface Job {
  spec: RunSpec;
  plan: PlanRecord;
  apply?: ApplyRecord;
  result?: ApplyResult;
}

/** A worker behind the real gateway that claims, reports and goes silent only when told to. */
export class ScriptedWorker {
  private running: Job[] = [];
  private silent: Job[] = [];
  private readonly sources = new Map<string, Tree>();

  constructor(
    private readonly server: TestServer,
    private readonly ledger: Ledger,
    private readonly tally: Tally,
    private readonly dir: string,
  ) {}

  hasWork(phase: Phase): boolean {
    return this.server.queue.offered[phase].size + this.jobs(phase).length > 0;
  }

  /** Claims all that is offered. Each run is also asked for in the other phase, and twice at once. */
  async claim(phase: Phase): Promise<void> {
    const { gateway, queue } = this.server;
    for (const runId of Array.from(queue.offered[phase])) {
      queue.offered[phase].delete(runId);
      const otherPhase = phase === 'plan' ? 'apply' : 'plan';
      assert(!(await gateway.claim(runId, otherPhase)), 'A run is claimed in the wrong phase.');
      // A run must not be left half taken, or the ledger would miss it.
      const claims = await this.server.spared(async () => {
        const specs = await Promise.all([gateway.claim(runId, phase), gateway.claim(runId, phase)]);
        const taken = specs.filter((spec) => spec !== null);
        for (const spec of taken) await this.begin(spec);
        return taken.length;
      });
      assert(claims < 2, 'A run is claimed twice.');
    }
  }

  async finishPlans(fail = false): Promise<void> {
    for (const job of this.jobs('plan')) await this.reportPlan(job, fail);
  }

  async finishApplies(ending: ApplyEnding): Promise<void> {
    for (const job of this.jobs('apply')) {
      job.result = carryOut(this.ledger, job.apply!, ending);
      await this.reportApply(job);
    }
  }

  async releasePlans(): Promise<void> {
    for (const job of this.jobs('plan')) {
      await this.server.gateway.release(job.spec.lease);
      this.forget(job);
    }
  }

  /** Stops renewing the phase's leases. An apply is cut off either before or after its write. */
  goSilent(phase: Phase, wrote: boolean): void {
    for (const job of this.jobs(phase)) {
      this.forget(job);
      this.silent.push(job);
      this.tally[job.apply ? 'lostApplies' : 'lostPlans']++;
      if (!job.apply) continue;
      job.result ??= carryOut(this.ledger, job.apply, wrote ? 'applied' : 'not-started');
      job.apply.status = 'unresolved';
    }
  }

  async reportLate(): Promise<void> {
    for (const job of this.silent) {
      await (job.apply ? this.reportApply(job) : this.reportPlan(job, false));
      this.tally.lateResults++;
    }
  }

  async heartbeat(): Promise<void> {
    for (const { spec } of this.running) await this.server.gateway.heartbeat(spec.lease);
  }

  private async begin(spec: RunSpec): Promise<void> {
    const passwords = JSON.stringify(spec).match(/password-that-\w+/g);
    assert.deepEqual(passwords, [PASSWORDS[spec.phase]], `the credentials of a ${spec.phase} run`);
    this.running.push(await (spec.phase === 'plan' ? this.beginPlan(spec) : this.beginApply(spec)));
  }

  private async beginPlan(spec: PlanRunSpec): Promise<Job> {
    const { commitSha, lease } = spec;
    if (!this.sources.has(commitSha)) {
      const pack = await this.server.gateway.readSource(lease);
      this.sources.set(commitSha, await readTree(pack, commitSha, join(this.dir, commitSha)));
    }
    return { spec, plan: makePlan(this.ledger, spec, this.sources.get(commitSha)!) };
  }

  private async beginApply(spec: ApplyRunSpec): Promise<Job> {
    const { ledger, server } = this;
    const sealed = await server.gateway.readBundle(spec.lease);
    const name = await text(openStream(sealed, spec.bundleKey));
    const plan = ledger.plans.find((made) => made.name === name)!;
    const run = { pull: spec.pull.number, dir: spec.project.dir, commit: spec.commitSha };
    assert.include(plan, run, 'the plan in the bundle');
    const unmet = judgeApply(ledger, plan, server.nowMs);
    assert(unmet.length === 0, `${name} is applied, but it is false that ${unmet.join(', and ')}.`);

    this.tally.applies++;
    if (!approvedPlans(ledger, plan).includes(plan)) this.tally.carryOvers++;
    const { runId } = spec.lease;
    const apply: ApplyRecord = {
      runId,
      plan,
      at: ledger.moment(),
      status: 'running',
      wrote: false,
    };
    ledger.applies.push(apply);
    return { spec, plan, apply };
  }

  private async reportPlan(job: Job, fail: boolean): Promise<void> {
    const { gateway, nowMs } = this.server;
    const { spec, plan } = job;
    const result = fail ? ({ outcome: 'failed', output: 'Error' } as const) : planResult(plan);
    if (result.outcome === 'changes') {
      const bundle = sealStream(Readable.from([Buffer.from(plan.name)]), spec.bundleKey);
      // The result is sent even so, as the server must drop it by itself.
      await gateway.writeBundle(spec.lease, bundle).catch((error) => {
        if (!(error instanceof LeaseLostError)) throw error;
      });
    }
    await gateway.finish(spec.lease, { phase: 'plan', result, log: '', shownLog: '' });
    plan.reportedAtMs = nowMs;
    this.forget(job);
  }

  private async reportApply(job: Job): Promise<void> {
    const result = job.result!;
    await this.server.gateway.finish(job.spec.lease, {
      phase: 'apply',
      result,
      log: '',
      shownLog: '',
    });
    const status = result.stateRescued || result.outcome === 'unknown' ? 'unresolved' : 'ended';
    Object.assign(job.apply!, { status, reported: result.outcome });
    this.forget(job);
  }

  private jobs(phase: Phase): Job[] {
    return this.running.filter(({ spec }) => spec.phase === phase);
  }

  private forget(job: Job): void {
    this.running = this.running.filter((other) => other !== job);
    this.silent = this.silent.filter((other) => other !== job);
  }
}
