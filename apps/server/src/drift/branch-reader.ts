import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { resolveRepo } from '#config/resolve';
import { driftRulesOf } from '#config/resolve-drift';
import { resolveHooks } from '#config/resolve-hooks';
import { UserError } from '#core/errors';
import { ProjectIndex } from '#projects/project-index';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { ProjectConfig } from '../planning/project-config.js';
import { Survey } from '../planning/survey.js';
import type { Repository } from '../repositories/repositories.js';

const SURVEYS_KEPT = 4;

export const NEEDS_HOOKS =
  'This repository has pre_workflow_hooks, which a drift check does not run, so what they generate would be missing. ' +
  'If its projects plan the same without them, set drift.skip_hooks: true in repos.yaml.';

export interface BranchView {
  branch: string;
  commitSha: string;
  survey: Survey;
  hasPreHooks: boolean;
}

/** Finds the projects of a default branch as it is now, from git objects alone. */
@Injectable()
export class BranchReader {
  private readonly recent = new LRUCache<string, Survey>({ max: SURVEYS_KEPT });

  constructor(
    private readonly config: ProjectConfig,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Throws a `UserError` if its projects cannot be known. */
  async read({ id: repoId, name, forge, mirror }: Repository): Promise<BranchView> {
    const { repoConfig, autoplanModules } = this.runtime.settings;
    const repo = resolveRepo(repoConfig, repoId);
    const branch = await forge.getDefaultBranch(name);
    if (repo.branch && !repo.branch.test(branch)) {
      throw new UserError(
        `Drift checks read the default branch, ${branch}, which the repository's branch key in repos.yaml leaves out.`,
      );
    }
    const occasion = { when: 'pre', command: 'plan' } as const;
    const hasPreHooks =
      resolveHooks(repoConfig, { repoId, baseBranch: branch }, occasion).length > 0;
    if (hasPreHooks && !driftRulesOf(repoConfig, repoId).some(({ skipHooks }) => skipHooks))
      throw new UserError(NEEDS_HOOKS);

    const commitSha = await forge.getBranchHead(name, branch);
    const key = JSON.stringify([repoId, branch, commitSha]);
    let survey = this.recent.get(key);
    if (!survey) {
      await mirror.fetch(await forge.gitRemote(name), [commitSha]);
      const options = { baseBranch: branch, autoplanModules, repo };
      const index = await ProjectIndex.load(await mirror.tree(commitSha), options);
      const noDiff = {
        diffDigest: '',
        changesDigest: '',
        isInBase: true,
        changed: [],
        deleted: [],
      };
      const trees = { checkout: index, merged: index, base: index, hookFilesId: null };
      const found = { repoId, baseSha: commitSha, commitSha, ...noDiff, ...trees };
      survey = new Survey(found, this.config);
      this.recent.set(key, survey);
    }
    return { branch, commitSha, survey, hasPreHooks };
  }
}
