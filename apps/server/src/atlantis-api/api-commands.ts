import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import { UnavailableError } from '#core/errors';
import { API_ORIGIN } from '../auth/api-origin.js';
import type { ConsoleAction } from '../commands/console-action.entity.js';
import { ConsoleActions } from '../commands/console-actions.js';
import type { PullAddress } from '../common/pull-address.js';
import { Database } from '../database/database.js';
import { Proposals } from '../proposals/proposals.js';
import { Repositories } from '../repositories/repositories.js';
import type { ApiRequest } from './api-request.js';
import type { ProjectResult } from './project-results.js';
import { ResultReader } from './result-reader.js';

const POLL_MS = 300;

/** Stores a command for each project, as a click does, and waits. What is stored outlives `left`. */
@Injectable()
export class ApiCommands {
  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly proposals: Proposals,
    private readonly actions: ConsoleActions,
    private readonly results: ResultReader,
  ) {}

  async plan(pull: PullAddress, request: ApiRequest, left: AbortSignal): Promise<ProjectResult[]> {
    const { ref, baseBranch, selectors } = request;
    const ids = await this.submit(
      pull,
      selectors.map((selector) => ({ name: 'plan', selector, args: [] })),
      { ref, baseBranch, commentId: Number.MAX_SAFE_INTEGER },
    );
    const results: ProjectResult[] = [];
    for (const id of ids) results.push(...(await this.wait('plan', id, left)));
    // Where a name and a path mean one project, its second plan has replaced its first.
    const projectOf = (one: ProjectResult) =>
      `${one.RepoRelDir}\n${one.Workspace}\n${one.ProjectName}`;
    const planned = new Set(results.filter((one) => one.PlanSuccess).map(projectOf));
    return results.filter(
      (one) => one.PlanSuccess ?? one.PolicyCheckResults ?? !planned.has(projectOf(one)),
    );
  }

  /** One after another, and only plans that were published before the call. */
  async apply(pull: PullAddress, request: ApiRequest, left: AbortSignal): Promise<ProjectResult[]> {
    const { ref, baseBranch, selectors } = request;
    const members = await this.database.transaction((tx) => this.proposals.members(tx, pull));
    const commentId = Math.max(0, ...members.map(({ plan }) => plan?.commentId ?? 0));
    const results: ProjectResult[] = [];
    for (const selector of selectors) {
      if (left.aborted) break;
      const seen = { ref, baseBranch, commentId };
      for (const id of await this.submit(pull, [{ name: 'apply', selector }], seen))
        results.push(...(await this.wait('apply', id, left)));
    }
    return results;
  }

  private submit(pull: PullAddress, commands: Command[], seen: ConsoleAction['seen']) {
    const common = { origin: API_ORIGIN, planId: null, lockKey: null, reason: null, seen };
    return this.database.transaction(async (tx) => {
      await this.repositories.remember(tx, pull.repoId);
      const ids: string[] = [];
      for (const command of commands)
        ids.push(await this.actions.submit(tx, pull, { ...common, command }));
      return ids;
    });
  }

  private async wait(name: 'plan' | 'apply', id: string, left: AbortSignal) {
    while (!left.aborted) {
      const results = await this.database
        .read((tx) => this.results.read(tx, name, id))
        .catch((error: unknown) => {
          // The command is stored and will run, so an error now would tell the caller a lie.
          if (error instanceof UnavailableError) return null;
          throw error;
        });
      if (results) return results;
      await sleep(POLL_MS);
    }
    return [];
  }
}
