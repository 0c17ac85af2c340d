import type { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { UserError } from '#core/errors';
import { CommitMissingError, type Mirror } from '#git/mirror';
import type { Plan } from '../plans/plan.entity.js';
import { Repositories } from '../repositories/repositories.js';

/** A plan's commit. Each server has a mirror of its own, which may never have seen that plan. */
@Injectable()
export class RunSources {
  constructor(private readonly repositories: Repositories) {}

  async read(plan: Plan): Promise<Readable> {
    return (await this.fetch(plan)).exportCommit(plan.commitSha);
  }

  async fetch({ repoId, commitSha, baseSha, basis }: Plan): Promise<Mirror> {
    const repository = this.repositories.find(repoId);
    if (!repository) throw new UserError(`${repoId} is no longer on --repo-allowlist.`);
    const { mirror, forge, name } = repository;
    if (await mirror.has(baseSha ? [commitSha, baseSha] : [commitSha])) return mirror;
    const gone = new UserError(
      `Commit ${commitSha.slice(0, 7)} cannot be made again from what the forge has. Plan again.`,
    );
    // An earlier release did not keep the base, which may well be where it was.
    const base = baseSha ?? (await forge.getBranchHead(name, basis.baseBranch));
    const remote = await forge.gitRemote(name);
    const fetch = (shas: string[]) =>
      mirror.fetch(remote, shas).catch((error: unknown) => {
        throw error instanceof CommitMissingError ? gone : error;
      });
    await fetch([base, basis.headSha]);
    if (commitSha === basis.headSha || commitSha === base) return mirror;
    const merge = await mirror.merge(base, basis.headSha);
    if ('sha' in merge && merge.sha === commitSha) return mirror;
    // A merged pull is planned from a commit of the forge's own.
    await fetch([commitSha]);
    return mirror;
  }
}
