import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import type { PolicySetFiles } from '#core/policy';
import type { RunGateway } from '#core/run-gateway';
import { findProgram } from '#sandbox/paths';
import type { CommandResult, RunView, SandboxCommand, SandboxRequest } from '#sandbox/sandbox';
import { writeGenerated } from '../hooks/write-generated.js';
import { baseEnvironment, customStepVariables, type Env } from '../run/environment.js';
import { engineBinaryOf, programDirsOf } from '../run/equip.js';
import type { Run } from '../run/run.js';
import { checkOutSource } from '../run/transfers.js';
import type { Workspace } from '../workspace/workspaces.js';

const SETS_DIR = 'policy-sets';
const EMPTY_DIR = 'empty';
const CONFTEST_CONFIG = 'conftest.toml';
const FILES = { SHOWFILE: 'plan.json', POLICYCHECKFILE: 'policyout.json' };

/**
 * Where policies run. It shares no directory and no variable with the plan stage, which ran the
 * pull's code, and it has no credentials.
 */
export class PolicyWorkspace {
  private readonly view: RunView;

  private constructor(
    private readonly run: Run,
    private readonly workspace: Workspace,
    private readonly request: SandboxRequest,
    private readonly programDirs: string[],
    private readonly hasConftest: boolean,
  ) {
    this.view = run.host.sandbox.view(request);
  }

  static async open(run: Run): Promise<PolicyWorkspace> {
    const { host, spec } = run;
    const programDirs = await programDirsOf(host.settings.sandboxMounts);
    const searchPath = [...programDirs, host.env['PATH'] ?? ''].join(delimiter);
    const conftest = await findProgram('conftest', searchPath);
    // A sandbox shows one program from anywhere on the host, and here that is conftest.
    const engineBinary = conftest ?? (await engineBinaryOf(host, spec, run.stop));
    const name = `${basename(run.workspace.root)}-policy`;
    const workspace = await host.workspaces.take(name, run.stop);
    const hiddenPaths = spec.withheld.files;
    const request = { host: workspace, engineBinary, hiddenPaths, confinement: run.confinement };
    return new PolicyWorkspace(run, workspace, request, programDirs, conftest !== null);
  }

  /** As steps see it; null if it is not installed. */
  get conftest(): string | null {
    return this.hasConftest ? this.view.engineBinary : null;
  }

  get showFile(): string {
    return join(this.view.data, FILES.SHOWFILE);
  }

  dirOf(set: PolicySetFiles): string {
    return join(this.view.tools, SETS_DIR, set.name);
  }

  async furnish(sets: PolicySetFiles[]): Promise<void> {
    const { tools } = this.workspace;
    for (const dir of ['bin', SETS_DIR, EMPTY_DIR]) await mkdir(join(tools, dir));
    await writeFile(join(tools, CONFTEST_CONFIG), '');
    if (this.conftest) await symlink(this.conftest, join(tools, 'bin', 'conftest'));
    for (const { name, files } of sets) {
      for (const { path, base64 } of files) {
        const file = join(tools, SETS_DIR, name, path);
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, base64, { encoding: 'base64', mode: 0o755 });
      }
    }
  }

  /** The commit as the plan stage got it, without anything that the plan stage did to it. */
  async checkOut(gateway: RunGateway): Promise<void> {
    await checkOutSource(this.run, gateway, this.workspace.repo);
    await writeGenerated(this.workspace.repo, this.run.spec);
  }

  /** An earlier step may have left a link in its place. */
  async write(file: keyof typeof FILES, text: string): Promise<void> {
    const path = join(this.workspace.data, FILES[file]);
    await rm(path, { recursive: true, force: true });
    await writeFile(path, text, { flag: 'wx' });
  }

  environment(): Env {
    const { view, programDirs, projectDir } = this;
    const spec = { ...this.run.spec, managedState: null };
    const { PLANFILE: _withheld, ...custom } = customStepVariables(spec, projectDir);
    return {
      ...baseEnvironment({ spec, view, programDirs, given: {} }),
      ...custom,
      DIR: projectDir,
      SHOWFILE: this.showFile,
      POLICYCHECKFILE: join(view.data, FILES.POLICYCHECKFILE),
      POLICY_SETS_DIR: join(view.tools, SETS_DIR),
      // Otherwise conftest in a `run` step would read the pull's `conftest.toml` and `policy/`.
      CONFTEST_CONFIG_FILE: join(view.tools, CONFTEST_CONFIG),
      CONFTEST_POLICY: join(view.tools, EMPTY_DIR),
    };
  }

  exec(
    argv: SandboxCommand['argv'],
    where: 'project' | 'empty',
    options: Pick<SandboxCommand, 'env' | 'captureBytes' | 'onOutput'>,
  ): Promise<CommandResult> {
    const { host, stop } = this.run;
    const cwd = where === 'project' ? this.projectDir : join(this.view.tools, EMPTY_DIR);
    return host.sandbox.run(this.request, { ...options, argv, cwd, stop, graceMs: 0 });
  }

  close(): Promise<void> {
    return this.workspace.wipeAndFree();
  }

  private get projectDir(): string {
    return join(this.view.repo, relative(this.run.view.repo, this.run.projectDir));
  }
}
