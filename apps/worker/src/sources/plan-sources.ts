import { join } from 'node:path';
import { allowsProvider, refusalOf, type UsedSources } from '#config/source-rules';
import { UserError } from '#core/errors';
import type { PlanRunSpec } from '#core/run-gateway';
import type { Step } from '#core/workflow';
import { isInitStep, secretsOf, withInitAccess } from '#engine/init-access';
import { wantedProviders } from '#engine/providers/wanted-providers';
import { installedProviders, refuseForeignProviders } from '../plan/provider-links.js';
import type { Env } from '../run/environment.js';
import { writeCliConfig } from '../run/equip.js';
import type { Run } from '../run/run.js';
import { addOwnHashes, fetchProviders, isCutOff, lockedProviders } from './cached-providers.js';
import { installedModules, scanConfiguration, type Configuration } from './scan-configuration.js';

function argumentsOf(step: Step, env: Env): string {
  const own = step.kind === 'run' ? [step.command] : 'extraArgs' in step ? step.extraArgs : [];
  return [...own, env['TF_CLI_ARGS'], env['TF_CLI_ARGS_init']].join(' ');
}

/** Sees to a plan stage's modules and providers: what is allowed, the cache, and `init`'s tokens. */
export class PlanSources {
  /** Providers that `init` could take only from the cache. */
  private exclusive: string[] = [];

  constructor(
    private readonly run: Run,
    private readonly spec: PlanRunSpec,
  ) {
    if (spec.initAccess) run.redactor.learn(secretsOf(spec.initAccess));
  }

  /** Returns the environment for the command. */
  async beforeCommand(step: Step, given: Env): Promise<Env> {
    const { initAccess, sources } = this.spec;
    const env = initAccess && isInitStep(step) ? withInitAccess(given, initAccess) : given;
    await this.checkInstalled();
    const mayInit = step.kind === 'init' || step.kind === 'run';
    if (mayInit && (sources || this.run.host.stores.providers)) await this.prepareInit(step, env);
    return env;
  }

  async afterStage(): Promise<void> {
    const { host, view, workspace } = this.run;
    await this.checkInstalled();
    if (view.providerMirror === null) return;
    const only = host.stores.providers ? this.exclusive : undefined;
    await refuseForeignProviders(workspace.data, view.providerMirror, only);
  }

  private async prepareInit(step: Step, env: Env): Promise<void> {
    const { run, spec } = this;
    const args = argumentsOf(step, env);
    // Anything else may write configuration, or work in other directories.
    const isForeseeable =
      step.kind === 'init' &&
      !/-(?:get=false|from-module|plugin-dir)/.test(args) &&
      !run.terragrunt;
    let found = await this.scan();
    // Modules come first, since they have providers of their own.
    const gotModules = isForeseeable && found.callsOut && (await this.getModules(env));
    if (gotModules) found = await this.scan();

    const cache = run.host.stores.providers;
    if (!cache) return;
    const wanted = wantedProviders({
      engine: spec.engine.name,
      required: found.providers,
      isComplete: isForeseeable && found.isReadable && (gotModules || !found.callsOut),
      locked: await lockedProviders(run),
      upgrades: /-upgrade(?!=false)/.test(args),
    }).filter(({ address }) => allowsProvider(spec.sources ?? {}, address));
    const cached = await fetchProviders(run, cache, wanted);
    if (cached.length > 0) await addOwnHashes(run, cached, !isForeseeable);
    const all = cached.map(({ address }) => address);
    const exclusive = cached
      .filter((one) => (isForeseeable && one.isCertain) || isCutOff(run, one.address))
      .map(({ address }) => address);
    if (isForeseeable) this.exclusive = exclusive;
    await writeCliConfig(run, { all, exclusive });
  }

  /** If this fails, so will `init`, which says why. */
  private async getModules(env: Env): Promise<boolean> {
    const { run } = this;
    const { exitCode, output } = await run.exec(
      [run.view.engineBinary, 'get', '-no-color'],
      env,
      {},
    );
    if (exitCode === 0) run.record('modules', output);
    return exitCode === 0;
  }

  private async scan(): Promise<Configuration> {
    const found = await scanConfiguration(this.run);
    this.check({ providers: found.providers.map((one) => one.address), modules: found.modules });
    return found;
  }

  private async checkInstalled(): Promise<void> {
    if (!this.spec.sources) return;
    this.check({
      providers: await installedProviders(join(this.run.workspace.data, 'providers')),
      modules: (await installedModules(this.run)).map(({ source }) => source),
    });
  }

  private check(used: UsedSources): void {
    const refusal = refusalOf(this.spec.sources ?? {}, used, this.spec.engine.name);
    if (refusal !== null) throw new UserError(refusal);
  }
}
