import { Injectable } from '@nestjs/common';
import { resolveHooks } from '#config/resolve-hooks';
import { UserError } from '#core/errors';
import { keepsFiles, type HookCommand } from '#core/hooks';
import { SYSTEM, type Origin } from '../audit/audit-event.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { HookRecords } from '../hooks/hook-records.js';
import { generations, HOOK_PLACE } from '../hooks/hook-rules.js';
import type { HookRun } from '../hooks/hook-run.entity.js';
import type { PullView } from '../proposals/pull-reader.js';
import { Installation } from '../vault/installation.js';
import { ProjectConfig } from './project-config.js';

/** Where a pull's pre hooks stood when it was surveyed. */
export interface HookState {
  key: string;
  baseSha: string;
  hasHooks: Record<HookCommand, boolean>;
  /** Those of this head, oldest first. */
  runs: HookRun[];
  /** The last that has ended of those that write files. */
  latest: HookRun | null;
  /** No hook writes files, or `latest` ran on what is checked out now. */
  isCurrent: boolean;
}

export interface HookRequest {
  command: HookCommand;
  cause: string | null;
  origin: Origin;
  args: string[];
  projectName: string | null;
}

const UNASKED: HookRequest = {
  command: 'plan',
  cause: null,
  origin: SYSTEM,
  args: [],
  projectName: null,
};

/** Starts pre hooks. Only a pull's sync does, and their end asks for another. */
@Injectable()
export class PreHooks {
  constructor(
    private readonly database: Database,
    private readonly records: HookRecords,
    private readonly config: ProjectConfig,
    private readonly installation: Installation,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Undefined if the repository has no pre hooks. */
  async stateOf(view: PullView, baseSha: string): Promise<HookState | undefined> {
    const { repoConfig, checkoutStrategy } = this.runtime.settings;
    const { repoId, interruptionId } = view;
    const { headSha, baseBranch } = view.pull;
    // Then `baseSha` has the pull in it, and is what runs check out.
    const isMerged = view.pull.state === 'merged';
    const before = (command: HookCommand) =>
      resolveHooks(repoConfig, { repoId, baseBranch }, { when: 'pre', command });
    const hooks = before('plan');
    const hasHooks = { plan: hooks.length > 0, apply: before('apply').length > 0 };
    if (!hasHooks.plan && !hasHooks.apply) return undefined;
    const key = this.installation.keyedDigest({
      pull: { headSha, baseBranch, interruptionId, checkoutStrategy },
      ...(isMerged && { isMerged }),
      hooks,
      credentials: this.config.settingsOf(repoId, { ...HOOK_PLACE, overrides: null }).credentials
        .plan,
    });
    const runs = await this.database.read((tx) => this.records.list(tx, view, { key }));
    const latest = generations(runs).at(-1) ?? null;
    const isOnThisBase =
      (checkoutStrategy === 'branch' && !isMerged) || latest?.baseSha === baseSha;
    const isCurrent = !hasHooks.plan || (latest !== null && isOnThisBase);
    return { key, baseSha, hasHooks, runs, latest, isCurrent };
  }

  /** For a new head or base. Our records must have followed the pull. */
  async startIfDue(view: PullView & { hooks?: HookState }): Promise<void> {
    const { hooks } = view;
    if (!hooks || hooks.isCurrent || needsWriter(view, hooks)) return;
    const runs = await this.database.read((tx) => this.records.list(tx, view, { key: hooks.key }));
    const last = runs.findLast(({ occasion }) => keepsFiles(occasion));
    // A run that is under way is left to end, or a busy base would never let one.
    if (last?.id === hooks.latest?.id) await this.start(view, hooks, UNASKED);
  }

  /** False if the pull cannot be merged, and so has no checkout. */
  async start(view: PullView, state: HookState, request: HookRequest): Promise<boolean> {
    const { command, cause, origin, args, projectName } = request;
    const { key, baseSha } = state;
    const { repoId, number } = view;
    const { headSha, baseBranch } = view.pull;
    const commitSha = await this.checkoutOf(view, baseSha);
    if (commitSha === null) return false;
    const source = { repoId, number, headSha, baseBranch, baseSha, commitSha };
    const occasion = { when: 'pre', command, projectName, hasErrors: false } as const;
    const filesId = keepsFiles(occasion) ? null : (state.latest?.filesId ?? null);
    await this.database.transaction(async (tx) => {
      const runs = await this.records.list(tx, view, { key });
      if (cause !== null && runs.some((run) => run.cause === cause)) return;
      for (const run of runs) {
        const isSuperseded = run.status === 'waiting' && run.cause === null && keepsFiles(occasion);
        if (isSuperseded) await this.records.withdraw(tx, run);
      }
      await this.records.start(tx, { ...source, key, cause, occasion, args, filesId }, origin);
    });
    return true;
  }

  private async checkoutOf({ repository, pull }: PullView, baseSha: string) {
    if (pull.state === 'merged') return baseSha;
    const merge = await repository.mirror.merge(baseSha, pull.headSha).catch((error: unknown) => {
      if (error instanceof UserError) return null;
      throw error;
    });
    if (merge === null || 'conflicts' in merge) return null;
    return this.runtime.settings.checkoutStrategy === 'merge' ? merge.sha : pull.headSha;
  }
}

/** Hooks run the pull's code, so a head that no writer pushed waits for a writer's `plan`. */
export function needsWriter({ pull }: PullView, { runs }: HookState): boolean {
  return pull.origin !== 'branch' && runs.length === 0;
}
