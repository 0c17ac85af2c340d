import { Injectable } from '@nestjs/common';
import { driftRulesOf, resolveDrift } from '#config/resolve-drift';
import { messageOf, UnavailableError, UserError } from '#core/errors';
import { refOf } from '#core/project';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { Repositories, type Repository } from '../repositories/repositories.js';
import { BranchReader, type BranchView } from './branch-reader.js';
import { DriftWatch } from './drift.entities.js';
import { Outages } from './outages.js';
import { Watches, type Wanted } from './watches.js';

/** Each look costs two requests to the forge, so it is rarer than the polling of pulls. */
const POLLS_PER_LOOK = 10;

/** Keeps the watches in step with the rules and with the default branches. */
@Injectable()
export class Discovery {
  private readonly nextLookAt = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly reader: BranchReader,
    private readonly watches: Watches,
    private readonly outages: Outages,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async pass(signal: AbortSignal): Promise<void> {
    const { repoConfig, reconcileIntervalMs } = this.runtime.settings;
    const watched = await this.database.read((tx) => this.repositories.listWatched(tx));
    const ruled = watched.filter(({ id }) => driftRulesOf(repoConfig, id).length > 0);
    await this.forgetAllBut(new Set(ruled.map(({ id }) => id)));
    for (const repository of ruled) {
      if (signal.aborted) return;
      const now = this.runtime.now();
      if (now < (this.nextLookAt.get(repository.id) ?? 0)) continue;
      this.nextLookAt.set(repository.id, now + POLLS_PER_LOOK * reconcileIntervalMs);
      await this.look(repository).catch((error: unknown) => {
        if (!(error instanceof UnavailableError)) throw error;
        this.nextLookAt.set(repository.id, now + reconcileIntervalMs);
        this.runtime.logger.warn({ repo: repository.id }, error.message);
      });
    }
  }

  /** Records what it finds. An outage is thrown, and any other fault is given as text. */
  async look(repository: Repository): Promise<BranchView | string> {
    const repoId = repository.id;
    const found = await this.read(repository).catch((error: unknown) => {
      if (error instanceof UnavailableError) {
        this.outages.note(repoId, error.message);
        throw error;
      }
      if (!(error instanceof UserError))
        this.runtime.logger.warn({ repo: repoId, err: error }, 'Cannot read the default branch');
      return `The default branch's projects cannot be read. ${messageOf(error)}`;
    });
    this.outages.end(repoId);
    const [rule] = driftRulesOf(this.runtime.settings.repoConfig, repoId);
    await this.database.transaction((tx) =>
      typeof found === 'string' && rule
        ? this.watches.markUnreadable(tx, repoId, rule.schedule, found)
        : this.watches.replace(tx, repoId, typeof found === 'string' ? [] : found.wanted),
    );
    return found;
  }

  private async read(repository: Repository): Promise<BranchView & { wanted: Wanted[] }> {
    const view = await this.reader.read(repository);
    const { survey } = view;
    const wanted = survey.found.checkout.findAll().flatMap(({ project }) => {
      const rule = resolveDrift(this.runtime.settings.repoConfig, repository.id, project);
      const projectKey = survey.identify(project);
      return rule ? { projectKey, project: refOf(project), schedule: rule.schedule } : [];
    });
    return { ...view, wanted };
  }

  private async forgetAllBut(repoIds: Set<string>): Promise<void> {
    const known = await this.database.read((tx) =>
      tx
        .createQueryBuilder(DriftWatch, 'w')
        .select('w.repoId', 'id')
        .distinct()
        .getRawMany<{ id: string }>(),
    );
    for (const { id } of known) {
      if (!repoIds.has(id))
        await this.database.transaction((tx) => this.watches.replace(tx, id, []));
    }
  }
}
