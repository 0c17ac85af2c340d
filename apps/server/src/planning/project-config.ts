import { Injectable } from '@nestjs/common';
import { choosesAnything } from '#config/overrides';
import { resolveProject } from '#config/resolve';
import type { ProjectSettings } from '#config/settings';
import type { ProjectRef } from '#core/project';
import type { EngineNeeds } from '#projects/needs/engine-needs';
import type { Project } from '#projects/project-index';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { EngineResolver, pinOf, type EnginePin } from '../fleet/engine-resolver.js';
import type { Plan } from '../plans/plan.entity.js';
import { Installation } from '../vault/installation.js';

/** How a project runs. */
@Injectable()
export class ProjectConfig {
  constructor(
    private readonly installation: Installation,
    private readonly engines: EngineResolver,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Give it a plan, or a project with its target's `overrides`. */
  settingsOf(repoId: string, project: ProjectRef & Pick<Plan, 'overrides'>): ProjectSettings {
    return resolveProject(this.runtime.settings.repoConfig, repoId, project);
  }

  engineFor({ engine: name, terraformVersion: version }: Project, needs: EngineNeeds) {
    return this.engines.resolve({ declared: { name, version }, needs });
  }

  /** Changes with anything here that a plan and its apply have to agree on. */
  digest(
    settings: ProjectSettings,
    run: Pick<Plan, 'projectKey' | 'managedState' | 'overrides'> & { engine: EnginePin | null },
  ): string {
    const { workflow, credentials, unverifiedApply, policies } = settings;
    const { sandbox, passEnv, providerMirror } = this.runtime.settings.execution;
    const { overrides } = run;
    return this.installation.keyedDigest({
      // The gate reads these from the plan, so a base that tightens them has to outdate it.
      ...(overrides && (choosesAnything(overrides) || overrides.automerge) && { overrides }),
      rule: { workflow, credentials, unverifiedApply },
      // Owners are left out: the gate reads them afresh.
      ...(policies && {
        policies: {
          steps: policies.steps,
          custom: policies.custom,
          conftestVersion: policies.conftestVersion,
          sets: policies.sets.map(({ name, path }) => ({ name, path })),
        },
      }),
      ...(settings.network && { network: settings.network }),
      ...(settings.sources && { sources: settings.sources }),
      execution: { sandbox, passEnv, providerMirror },
      run: {
        projectKey: run.projectKey,
        engine: pinOf(run.engine),
        managedState: run.managedState,
      },
    });
  }
}
