import { Injectable } from '@nestjs/common';
import { newestSatisfying } from '#config/version-constraint';
import { inlineCode } from '#core/comment/inline-code';
import type { EngineName, EngineVersion } from '#core/workflow';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { chooseEngine, describeWish, whyTooOld, type EngineFacts } from './engine-choice.js';
import { Fleet } from './fleet.js';
import { ReleaseIndex } from './release-index.js';

export type EnginePin = Omit<EngineVersion, 'version'> & { version?: string };

export interface ResolvedEngine {
  name: EngineName;
  engine: EngineVersion | null;
  /** What a plan made now would be held to, even while the release site is down. */
  pin: EnginePin | null;
  /** Why `engine` is null: Markdown that continues a sentence about the project. */
  problem: string | null;
}

/** A plan that took the newest release is held to its constraint, so a newer one does not outdate it. */
export function pinOf(engine: EnginePin | null): EnginePin | null {
  return engine?.newestOf === undefined ? engine : { name: engine.name, newestOf: engine.newestOf };
}

/** Settles which engine a new plan gets. */
@Injectable()
export class EngineResolver {
  private readonly releases = new ReleaseIndex();

  constructor(
    private readonly fleet: Fleet,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async resolve(project: Pick<EngineFacts, 'declared' | 'needs'>): Promise<ResolvedEngine> {
    const { defaultEngine, defaultEngineVersion, downloads } = this.runtime.settings;
    const choice = chooseEngine({
      ...project,
      defaults: { name: defaultEngine, version: defaultEngineVersion },
      installed: this.fleet.engines(),
      downloads: downloads.releaseSites !== null,
    });
    const { name } = choice;
    if (choice.kind === 'none') return { name, engine: null, pin: null, problem: choice.problem };
    if (choice.kind === 'exact') {
      const engine = { name, version: choice.version };
      return { name, engine, pin: engine, problem: null };
    }
    const pin = { name, newestOf: choice.constraint };
    const listing = await this.releases.list(name, downloads.releaseSites?.[name] ?? '');
    const version = 'versions' in listing && newestSatisfying(listing.versions, choice.constraint);
    const tooOld = version && whyTooOld({ name, version });
    if (version && !tooOld) return { name, engine: { ...pin, version }, pin, problem: null };
    const why =
      'fault' in listing
        ? `the releases cannot be listed (${inlineCode(listing.fault)}). Plan again later, or name an exact version.`
        : tooOld || 'no release is such a version. Correct it.';
    const wish = describeWish(name, choice.constraint, choice.origin);
    return { name, engine: null, pin, problem: `${wish}, but ${why}` };
  }
}
