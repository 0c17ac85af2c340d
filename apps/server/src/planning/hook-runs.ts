import { Injectable, type OnModuleInit } from '@nestjs/common';
import { keepsFiles, type HooksResult } from '#core/hooks';
import type { PlanResult, PlanRunSpec } from '#core/run-gateway';
import type { EngineVersion } from '#core/workflow';
import { newSealKey } from '#seal/cipher';
import { ownedBy } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { chooseEngine } from '../fleet/engine-choice.js';
import { Fleet } from '../fleet/fleet.js';
import { HookFiles, hookFilesOf } from '../hooks/hook-files.js';
import { HookRecords, hookSubject, pendingVerdicts } from '../hooks/hook-records.js';
import { HOOK_PLACE, HOOKS_AS_PROJECT, verdictsAfter } from '../hooks/hook-rules.js';
import { HookRun } from '../hooks/hook-run.entity.js';
import { Plan } from '../plans/plan.entity.js';
import { Leases } from '../runs/leases.js';
import type { Run } from '../runs/run.entity.js';
import { Installation } from '../vault/installation.js';
import { Vault } from '../vault/vault.js';
import { PlanPhase, type Claimer, type PlanPhaseKind } from './plan-phase.js';
import { ProjectConfig } from './project-config.js';
import { RunSpecs } from './run-specs.js';

const NO_ENGINE =
  'Hooks need an engine. Install Terraform or OpenTofu, or set --default-tf-version.';
const NO_NEED = { file: null, requiredVersions: [] };

/** A run of hooks from its claim to its end. */
@Injectable()
export class HookRuns implements PlanPhaseKind, OnModuleInit {
  readonly activity = 'it ran the hooks';

  constructor(
    private readonly phase: PlanPhase,
    private readonly records: HookRecords,
    private readonly files: HookFiles,
    private readonly leases: Leases,
    private readonly specs: RunSpecs,
    private readonly config: ProjectConfig,
    private readonly vault: Vault,
    private readonly installation: Installation,
    private readonly fleet: Fleet,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  onModuleInit(): void {
    this.phase.register('hooks', this);
  }

  async describe(tx: Transaction, { id }: Run) {
    const subject = hookSubject(await tx.findOneByOrFail(HookRun, { id }));
    return { project: HOOKS_AS_PROJECT, subject };
  }

  async prepare(): Promise<Claimer> {
    // The first worker may have joined since the hooks were queued.
    await this.fleet.catchUp();
    return (tx, run, nodeId) => this.claim(tx, run, nodeId);
  }

  /** Hooks get their source, engine and credentials as a plan of the root would. It is never stored. */
  async planOf(tx: Transaction, { id }: Run): Promise<Plan> {
    const hookRun = await tx.findOneByOrFail(HookRun, { id });
    const { headSha, baseBranch, baseSha, commitSha, args, occasion, filesId } = hookRun;
    return tx.create(Plan, {
      ...ownedBy(hookRun),
      ...HOOK_PLACE,
      id,
      commitSha,
      baseSha,
      basis: { headSha, baseBranch },
      args,
      engine: this.engine(),
      overrides: null,
      managedState: false,
      hookFilesId: keepsFiles(occasion) ? null : filesId,
    });
  }

  private async claim(tx: Transaction, run: Run, nodeId: string): Promise<PlanRunSpec | null> {
    const lease = await this.leases.take(tx, run, nodeId);
    if (!lease) return null;
    const hookRun = await tx.findOneByOrFail(HookRun, { id: run.id });
    const plan = await this.planOf(tx, run);
    if (!plan.engine) {
      await this.records.break(tx, run.id, NO_ENGINE, 'failed');
      return null;
    }
    const { occasion, headSha, baseBranch, args } = hookRun;
    // The server may have restarted with another config since they were asked for.
    const hooks = this.records.hooksOf(hookRun);
    const ownFiles = keepsFiles(occasion) && { filesId: run.id };
    await tx.update(HookRun, run.id, { verdicts: pendingVerdicts(hooks), ...ownFiles });
    const settings = this.config.settingsOf(plan.repoId, plan);
    const spec = await this.specs.build(tx, { run, plan, lease }, settings);
    return {
      ...spec,
      phase: 'plan',
      pull: { ...spec.pull, headSha, baseBranch },
      workspaceId: `hooks-${run.id}`,
      workflow: { plan: [], apply: [] },
      args,
      sourceChanges: null,
      hooks: { ...occasion, hooks },
      bundleKey: ownFiles
        ? await this.vault.createKey(tx, hookFilesOf(run, run.id))
        : newSealKey('nothing is kept'),
    };
  }

  async finish(tx: Transaction, run: Run, result: HooksResult | PlanResult): Promise<void> {
    if (result.outcome !== 'hooks-ran') {
      const failure = 'output' in result ? result.output : 'The worker knows no hooks. Upgrade it.';
      return this.records.break(tx, run.id, failure, 'failed');
    }
    const hookRun = await tx.findOneByOrFail(HookRun, { id: run.id });
    await this.settleFiles(tx, hookRun, result.filesDigest);
    const verdicts = verdictsAfter(hookRun.verdicts, result.ends);
    const status = verdicts.every(({ state }) => state === 'success') ? 'succeeded' : 'failed';
    const failure = result.ends.find(({ succeeded }) => !succeeded)?.text ?? null;
    await this.records.end(tx, hookRun, { status, verdicts, failure }, 'hooks-ran');
  }

  /** The server's default, or else any that is there. */
  private engine(): EngineVersion | null {
    const { defaultEngine, defaultEngineVersion, downloads } = this.runtime.settings;
    const installed = this.fleet.engines();
    const choice = chooseEngine({
      declared: { name: null, version: null },
      needs: { terraform: NO_NEED, opentofu: NO_NEED },
      defaults: { name: defaultEngine, version: defaultEngineVersion },
      installed,
      downloads: downloads.releaseSites !== null,
    });
    const engine = choice.kind === 'exact' ? choice : installed[0];
    return engine ? { name: engine.name, version: engine.version } : null;
  }

  /** Most runs on a new base write what the last one did, of which one copy is enough. */
  private async settleFiles(tx: Transaction, run: HookRun, digest: string | null): Promise<void> {
    if (digest === null || !keepsFiles(run.occasion) || run.key === null) {
      return this.files.release(tx, run);
    }
    const filesDigest = this.installation.keyedDigest(digest);
    const earlier = await this.records.list(tx, run, { key: run.key });
    const twin = earlier.findLast((one) => one.filesDigest === filesDigest);
    // Someone who asks for a plan may do so because the earlier copy was lost.
    if (twin?.filesId && run.cause === null) {
      await this.files.release(tx, run);
      await tx.update(HookRun, run.id, { filesId: twin.filesId });
    }
    await tx.update(HookRun, run.id, { filesDigest });
  }
}
