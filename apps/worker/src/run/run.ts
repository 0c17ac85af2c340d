import { randomUUID } from 'node:crypto';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { UserError } from '#core/errors';
import type { LogText } from '#core/log-text';
import type { RunGateway, RunLog, RunSpec } from '#core/run-gateway';
import { Redactor } from '#review/redactor';
import { secretsOfVariable } from '#review/secret-names';
import type { CommandResult, RunView, SandboxCommand, SandboxRequest } from '#sandbox/sandbox';
import { writeGenerated } from '../hooks/write-generated.js';
import type { RunHost } from '../run-host.js';
import { TerragruntUnit } from '../terragrunt/unit.js';
import { resolveInCheckout } from '../workspace/resolve-in-checkout.js';
import type { Workspace } from '../workspace/workspaces.js';
import { confine, withRefusals, type RunConfinement } from './confinement.js';
import { resolveCredentials, secretsAmong } from './credentials.js';
import { baseEnvironment, passedVariables, planFileName, type Env } from './environment.js';
import { engineBinaryOf, programDirsOf, writeTools } from './equip.js';
import type { LiveLog } from './live-log.js';
import { RunIdentity } from './run-identity.js';
import type { Transcript } from './transcript.js';
import { checkOutSource } from './transfers.js';

type CommandOptions = Partial<Omit<SandboxCommand, 'argv' | 'cwd' | 'env'>>;

/** One run's workspace, environment and output. */
export class Run {
  readonly redactor = new Redactor();
  readonly identity = new RunIdentity(this);
  readonly view: RunView;
  hasStartedSteps = false;
  /** Before any `env` step. */
  env: Env = {};
  /** Set if the project is a Terragrunt unit. */
  terragrunt: TerragruntUnit | null = null;
  /** From the checkout's root, with links resolved. */
  private realDir = '.';

  private constructor(
    readonly host: RunHost,
    readonly spec: RunSpec,
    readonly stop: AbortSignal,
    readonly live: LiveLog,
    readonly transcript: Transcript,
    readonly workspace: Workspace,
    readonly confinement: RunConfinement,
    private readonly request: SandboxRequest,
  ) {
    this.view = host.sandbox.view(request);
  }

  static async open(
    host: RunHost,
    spec: RunSpec,
    stop: AbortSignal,
    live: LiveLog,
    transcript: Transcript,
  ): Promise<Run> {
    const engineBinary = await engineBinaryOf(host, spec, stop);
    const confinement = confine(host, spec);
    // A plan must be applied at the path where it was made. A sandbox sees to that by itself.
    const name = host.sandbox.confines ? randomUUID() : spec.workspaceId;
    const workspace = await host.workspaces.take(name, stop);
    const hiddenPaths = spec.withheld.files;
    const stopOrBreach = AbortSignal.any([stop, confinement.watchdog.breached]);
    return new Run(host, spec, stopOrBreach, live, transcript, workspace, confinement, {
      host: workspace,
      engineBinary,
      hiddenPaths,
      confinement,
    });
  }

  /** Reads the credentials and checks the source out. */
  async prepare(gateway: RunGateway): Promise<void> {
    const { spec, workspace } = this;
    await this.buildEnvironment(gateway);
    await writeTools(this);
    await checkOutSource(this, gateway, workspace.repo);
    await writeGenerated(workspace.repo, spec);

    const dir = await this.resolve(spec.project.dir);
    if (dir === null || dir.split('/')[0] === '.git') {
      throw new UserError(`The directory ${spec.project.dir} leads outside the repository.`);
    }
    if (!(await lstat(join(workspace.repo, dir)).catch(() => null))?.isDirectory()) {
      throw new UserError(`The directory ${spec.project.dir} does not exist in this commit.`);
    }
    this.realDir = dir;
    this.env['DIR'] = this.projectDir;
    const mounted = await programDirsOf(this.host.settings.sandboxMounts);
    this.terragrunt = await TerragruntUnit.equip(this, [...mounted, this.host.env['PATH'] ?? '']);
  }

  /** As the run sees it. */
  get projectDir(): string {
    return join(this.view.repo, this.realDir);
  }

  get planFile(): string {
    return join(this.projectDir, planFileName(this.spec.project));
  }

  get planFileOnHost(): string {
    return this.onHost(planFileName(this.spec.project));
  }

  onHost(nameInProject: string): string {
    return join(this.workspace.repo, this.realDir, nameInProject);
  }

  /** The host path of a file that a step names, or null if it lies outside the checkout. */
  async locate(path: string): Promise<string | null> {
    const real = await this.resolve(path.startsWith('/') ? path : `${this.realDir}/${path}`);
    return real === null ? null : join(this.workspace.repo, real);
  }

  async exec(
    argv: SandboxCommand['argv'],
    env: Env,
    options: CommandOptions,
  ): Promise<CommandResult> {
    const graceMs = this.host.graceMs[this.spec.phase];
    const command = { argv, env, cwd: this.projectDir, graceMs, stop: this.stop, ...options };
    return this.host.sandbox.run(this.request, (await this.terragrunt?.adapt(command)) ?? command);
  }

  record(title: string, output: LogText, hidden = false): void {
    this.transcript.add(title, output, hidden);
  }

  logs(): RunLog {
    const { transcript, confinement, redactor } = this;
    return withRefusals(transcript.redactedBy(redactor), confinement.egress, redactor);
  }

  async close(): Promise<void> {
    await this.identity.close();
    return this.workspace.wipeAndFree();
  }

  private resolve(path: string): Promise<string | null> {
    return resolveInCheckout({ onHost: this.workspace.repo, asRunSeesIt: this.view.repo }, path);
  }

  private async buildEnvironment(gateway: RunGateway): Promise<void> {
    const { host, spec, view, redactor } = this;
    const passed = passedVariables(host.env, host.settings.passEnv, spec.withheld.variables);
    const credentials = await resolveCredentials(spec.credentials, host.env);
    redactor.learn(Object.entries(passed).flatMap((entry) => secretsOfVariable(...entry)));
    redactor.learn(secretsAmong(spec.credentials, credentials));
    if (spec.managedState) redactor.learn([spec.managedState.password]);
    const programDirs = await programDirsOf(host.settings.sandboxMounts);
    const given = { ...(await this.identity.open(gateway, passed)), ...credentials };
    this.env = baseEnvironment({ spec, view, programDirs, given });
  }
}
