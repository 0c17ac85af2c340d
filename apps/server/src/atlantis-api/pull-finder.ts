import { BadRequestException, ForbiddenException, Injectable } from '@nestjs/common';
import { ATLANTIS_VCS_TYPES } from '#config/atlantis-vcs-types';
import { hostOf } from '#config/forge-host';
import { resolveRepo } from '#config/resolve';
import { ForgeRefusedError } from '#forge/forge';
import { findHeadMismatch } from '../commands/named-head.js';
import type { PullAddress } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import type { ApiRequest } from './api-request.js';

const NEEDS_A_PULL = {
  plan: 'Planning without PR is not supported yet. Open a pull request, which may be a draft, and give its number as PR: Paths can name directories that it does not change.',
  apply:
    'An apply needs PR: without a pull request, nobody can approve its plan. Open one, have its plan approved, and give its number.',
};

/** Turns a request into the open pull that it means, or into the HTTP error that says why not. */
@Injectable()
export class PullFinder {
  constructor(
    private readonly repositories: Repositories,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async find(command: 'plan' | 'apply', request: ApiRequest): Promise<PullAddress> {
    const { forge, name } = this.repositoryOf(request);
    const { number } = request;
    if (number === null) throw new BadRequestException(NEEDS_A_PULL[command]);
    const pull = await forge.getPull({ repo: name, number }).catch((error: unknown) => {
      if (!(error instanceof ForgeRefusedError)) throw error;
      throw new BadRequestException(`Cannot read ${name}#${number}. ${error.message}`);
    });
    if (pull.state !== 'open')
      throw new BadRequestException(`#${number} is ${pull.state}. Give an open pull request.`);
    const mismatch = findHeadMismatch(pull, request);
    if (mismatch !== null) throw new BadRequestException(mismatch);
    // Records and locks go by the forge's own spelling.
    const repoId = this.repositoryOf({ ...request, repo: pull.repo }).id;
    if (
      resolveRepo(this.runtime.settings.repoConfig, repoId).branch?.test(pull.baseBranch) === false
    )
      throw new ForbiddenException(`The \`branch\` in repos.yaml leaves out ${pull.baseBranch}.`);
    return { repoId, number };
  }

  private repositoryOf({ type, repo }: ApiRequest): Repository {
    const { forges } = this.runtime.settings;
    const types = forges.map(({ kind }) => ATLANTIS_VCS_TYPES[kind].name);
    const forge = forges[types.findIndex((name) => name.toLowerCase() === type.toLowerCase())];
    if (!forge) throw new BadRequestException(`Type must be ${types.join(' or ')} on this server.`);
    const id = `${hostOf(forge)}/${repo}`;
    const repository = this.repositories.find(id);
    if (!repository) throw new ForbiddenException(`${id} is not on --repo-allowlist.`);
    return repository;
  }
}
