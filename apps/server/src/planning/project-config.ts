import { Injectable } from '@nestjs/common';
import { choosesAnything } from '#config/overrides';
import { resolveProject } from '#config/resolve';
import type { ProjectSettings } from '#config/settings';
import type { ProjectRef } from '#core/project';
import type { EngineName, EngineVersion } from '#core/workflow';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Fleet } from '../fleet/fleet.js';
import type { Plan } from '../plans/plan.entity.js';
import { Installation } from '../vault/installation.js';

/** How a project runs. */
@Injectable()
export class ProjectConfig {
  constructor(
    private readonly installation: Installation,
    private readonly fleet: Fleet,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Give it a plan, or a project with its target's `overrides`. */
  settingsOf(repoId: string, project: ProjectRef & Pick<Plan, 'overrides'>): ProjectSettings {
    return resolveProject(this.runtime.settings.repoConfig, repoId, project);
  }

  /** Null if the engine that is asked for is not installed. */
  engineFor(asked: EngineName | null): EngineVersion | null {
    const name = asked ?? this.runtime.settings.defaultEngine;
    const engine = (name ? [name] : ['terraform', 'opentofu'])
      .map((candidate) => this.fleet.engines().find((installed) => installed.name === candidate))
      .find((installed) => installed !== undefined);
    return engine ? { name: engine.name, version: engine.version } : null;
  }

  /** Changes with anything here that a plan and its apply have to agree on. */
  digest(
    settings: ProjectSettings,
    run: Pick<Plan, 'projectKey' | 'engine' | 'managedState' | 'overrides'>,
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
      execution: { sandbox, passEnv, providerMirror },
      run: { projectKey: run.projectKey, engine: run.engine, managedState: run.managedState },
    });
  }
}
