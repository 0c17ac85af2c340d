import { existsSync } from 'node:fs';
import { lstat, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, delimiter, join, resolve } from 'node:path';
import { engineWorkspaceOf, type WorkspaceFacts } from '#core/engine-workspace';
import { UserError } from '#core/errors';
import type { VariableInputs } from '#engine/variables';
import { findProgram } from '#sandbox/paths';
import type { RunPaths, RunView, SandboxCommand } from '#sandbox/sandbox';
import type { Manifest } from '../bundle/format.js';
import { listCheckout } from '../workspace/walk-tree.js';
import { lendTerragrunt } from './installed.js';
import { Notes } from './notes.js';
import { CACHE_DIR, launcherScript, quote, shimScript } from './scripts.js';

const CONFIG_FILES = ['terragrunt.hcl', 'terragrunt.hcl.json'];
const NOTES_DIR = '.planlock-terragrunt';

export interface UnitPlace {
  view: RunView;
  workspace: RunPaths;
  spec: WorkspaceFacts;
  projectDir: string;
  planFile: string;
  onHost(nameInProject: string): string;
}

/** A project that Terragrunt runs. Terragrunt calls the engine through a script of ours. */
export class TerragruntUnit {
  readonly notes: Notes;
  readonly launcher: string;

  private constructor(
    private readonly run: UnitPlace,
    /** Of the program. Null if the worker has none. */
    readonly digest: string | null,
  ) {
    this.notes = new Notes(join(run.workspace.home, NOTES_DIR));
    this.launcher = join(run.view.tools, 'bin', 'terragrunt');
  }

  /** Null for any other project. Call it on a fresh checkout. */
  static async equip(run: UnitPlace, searchDirs: string[]): Promise<TerragruntUnit | null> {
    const found = CONFIG_FILES.map((name) => lstat(run.onHost(name)).catch(() => null));
    if (!(await Promise.all(found)).some(Boolean)) return null;
    // A committed cache would pass for the source that the unit names.
    for (const { path, hostPath } of await listCheckout(run.workspace.repo)) {
      if (basename(path) === CACHE_DIR) await rm(hostPath, { recursive: true, force: true });
    }
    const binary = await findProgram('terragrunt', searchDirs.join(delimiter));
    if (binary === null) return new TerragruntUnit(run, null);
    const dir = join(run.workspace.tools, 'terragrunt');
    await mkdir(dir);
    const unit = new TerragruntUnit(run, await lendTerragrunt(binary, join(dir, 'terragrunt')));
    await unit.writeScripts(null);
    return unit;
  }

  /** From now on Terragrunt gets the plan's answers, and can do nothing but apply that plan. */
  async sealTo({ terragrunt: planned, planDigest }: Manifest): Promise<void> {
    if (!planned) return;
    if (planned.digest !== this.digest) {
      throw new UserError(
        `This worker has ${this.digest === null ? 'no' : 'another'} Terragrunt than the one that ` +
          'made the plan. Give plan and apply workers the same program, then plan again.',
      );
    }
    if (planDigest === null) return;
    await this.notes.restoreOutputs(planned.outputs);
    await this.writeScripts(planned.variables);
  }

  /** Sends the engine's commands through Terragrunt, and its queries to where Terragrunt ran it. */
  async adapt(command: SandboxCommand): Promise<SandboxCommand> {
    const { engineBinary } = this.run.view;
    const [program, verb, ...args] = command.argv;
    if (!command.argv.includes(engineBinary) || verb === undefined || verb === 'fmt')
      return command;
    if (program !== engineBinary || command.readOnly) return this.besideEngine(command, verb);
    if (this.digest === null) {
      throw new UserError(
        "This is a Terragrunt unit, and terragrunt is not on the worker's PATH. Install it there.",
      );
    }
    const rest = this.withAbsoluteFiles(args);
    const forInit = verb === 'init' && { PLANLOCK_INIT_ARGS: rest.map(quote).join(' ') };
    const env = { ...command.env, ...forInit };
    return { ...command, env, argv: [this.launcher, 'run', '--', verb, ...rest] };
  }

  private async besideEngine(command: SandboxCommand, verb: string): Promise<SandboxCommand> {
    // The backend may need anything that Terragrunt set. Nothing but these may steer `show`.
    const given = Object.entries(await this.notes.env()).filter(
      ([name]) => verb === 'state' || /^TF_(?:VAR_|ENCRYPTION$)/.test(name),
    );
    const cwd = (await this.notes.workingDir()) ?? command.cwd;
    return { ...command, cwd, env: { ...command.env, ...Object.fromEntries(given) } };
  }

  /** The engine runs in a copy of the unit, from where `../` leads elsewhere. */
  private withAbsoluteFiles(args: string[]): string[] {
    const absolute = (path: string) => resolve(this.run.projectDir, path);
    return args.map((arg, index) => {
      if (/^--?var-file$/.test(args[index - 1] ?? '')) return absolute(arg);
      const [, path] = /^--?var-file=(.+)/s.exec(arg) ?? [];
      return path === undefined ? arg : `-var-file=${absolute(path)}`;
    });
  }

  private async writeScripts(sealed: VariableInputs | null): Promise<void> {
    const { view, workspace, spec, projectDir, planFile } = this.run;
    const facts = {
      // dash drops variables such as TF_VAR_my-input.
      shell: existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh',
      terragrunt: join(view.tools, 'terragrunt', 'terragrunt'),
      engine: view.engineBinary,
      shim: join(view.tools, 'terragrunt', 'engine'),
      notes: join(view.home, NOTES_DIR),
      repo: view.repo,
      unit: projectDir,
      dataDir: view.data,
      workspace: engineWorkspaceOf(spec),
      planFile,
      sealed,
    };
    const options = { mode: 0o755 };
    await writeFile(join(workspace.tools, 'bin', 'terragrunt'), launcherScript(facts), options);
    await writeFile(join(workspace.tools, 'terragrunt', 'engine'), shimScript(facts), options);
  }
}
