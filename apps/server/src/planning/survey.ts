import type { RepoOverrides } from '#config/overrides';
import type { ProjectSettings } from '#config/settings';
import { unitRefusalOf } from '#config/source-rules';
import { varFilesOf } from '#core/comment/plan-args';
import { wordsOfExtraArgs } from '#core/extra-args';
import type { Removal } from '#core/gate/order';
import {
  DEFAULT_WORKSPACE,
  matchesSelector,
  type ProjectRef,
  type ProjectSelector,
} from '#core/project';
import type { EngineVersion } from '#core/workflow';
import type { Deletion } from '#projects/deletions';
import type { Project, ProjectIndex } from '#projects/project-index';
import { projectKeyOf } from '../projects/project-key.js';
import { Placement } from './placement.js';
import type { ProjectConfig } from './project-config.js';

/** A project as it would be planned now. */
export interface Target {
  project: Project;
  projectKey: string;
  args: string[];
  engine: EngineVersion | null;
  /** Why the server does not allow a Terragrunt unit's source. */
  sourceProblem: string | null;
  /** Why there is no engine. */
  engineProblem: string | null;
  overrides: RepoOverrides | null;
  managedState: boolean;
  configDigest: string;
  inputsDigest: string;
  /** The same with the base merged in. It differs only under `branch` checkout. */
  mergedInputsDigest: string;
  dependencies: { name: string; projectKey: string }[];
  /** The names on a way from the project back to itself. */
  cycle: string[] | null;
  /** Set if the pull deletes its directory. All else is then as the base has it. */
  removal: Removal | null;
  /** Its code declares a backend, or a custom step could. */
  mayHaveBackend: boolean;
  /** Lines of Markdown. */
  warnings: string[];
  problem: 'missing' | 'symlink' | 'cycle' | 'no-engine' | 'source' | null;
}

export interface SurveyFindings {
  repoId: string;
  baseSha: string;
  /** The commit that runs check out. */
  commitSha: string;
  /** What pre hooks wrote on top of it. `checkout` and `merged` include those files. */
  hookFilesId: string | null;
  diffDigest: string;
  /** The same, with those generated files that are not configuration. */
  changesDigest: string;
  /** The base already has all that the pull changes. */
  isInBase: boolean;
  changed: { project: Project; reason: string }[];
  deleted: Deletion[];
  checkout: ProjectIndex;
  merged: ProjectIndex;
  /** Null if the base's own configuration is broken, which the pull may be there to mend. */
  base: ProjectIndex | null;
}

/** The projects of one head on one base. */
export class Survey {
  readonly placement: Placement;
  /** Knows the projects whose directories the pull deletes. */
  private readonly ofBase: Survey | null;

  constructor(
    readonly found: SurveyFindings,
    private readonly config: ProjectConfig,
  ) {
    const { base, checkout, deleted } = found;
    this.placement = new Placement(checkout, base, (project) => this.keyOf(project));
    this.ofBase =
      base && deleted.length > 0
        ? new Survey({ ...found, checkout: base, merged: base, deleted: [] }, config)
        : null;
  }

  select(selector: ProjectSelector): Project {
    const isDeleted = this.found.deleted.some(({ project }) => matchesSelector(project, selector));
    return ((isDeleted && this.ofBase) || this).found.checkout.select(selector);
  }

  /** Equal for two references to one project, even across a rename. */
  identify(ref: ProjectRef): string {
    if (this.ofBase && this.deletionOf(ref)) return this.ofBase.identify(ref);
    const { checkout, repoId } = this.found;
    return projectKeyOf(repoId, checkout.find(ref), checkout.declaresSeveralAt(ref));
  }

  async target(ref: ProjectRef, args: string[]): Promise<Target> {
    const deletion = this.deletionOf(ref);
    if (this.ofBase && deletion) {
      const removal = { resembles: deletion.resembles, movedTo: null };
      const target = await this.ofBase.target(ref, args);
      // The base is read without the hooks' files, of which its backend may be one.
      const mayHaveBackend = target.mayHaveBackend || this.found.hookFilesId !== null;
      return { ...target, mayHaveBackend, dependencies: [], removal };
    }
    const { checkout, merged, repoId } = this.found;
    const project = checkout.find(ref);
    const overrides = checkout.overridesFor(project, this.found.base);
    const settings = this.config.settingsOf(repoId, { ...project, overrides });
    const varFiles = varFilesOf(
      [...workflowVarFiles(settings, project), ...args],
      project.dir,
    ).inside;
    const chosen = await this.config.engineFor(project, await checkout.engineNeeds(project));
    const inspect = async (index: ProjectIndex) => {
      const { file } = (await index.engineNeeds(project))[chosen.name];
      return index.inspect(project, file ? [...varFiles, file.path] : varFiles);
    };
    const facts = await inspect(checkout);
    const mergedFacts = merged === checkout ? facts : await inspect(merged);
    const cycle = this.placement.cycleOf(project);
    const sourceProblem = unitRefusalOf(
      settings.sources ?? {},
      checkout.units.remoteSourcesOf(project.dir),
      chosen.name,
    );
    const run = {
      overrides,
      projectKey: this.keyOf(project),
      engine: chosen.engine,
      managedState:
        settings.managedState && !facts.declaresBackend && project.workspace === DEFAULT_WORKSPACE,
    };
    return {
      ...run,
      project,
      args,
      configDigest: this.config.digest(settings, { ...run, engine: chosen.pin }),
      engineProblem: chosen.problem,
      sourceProblem,
      inputsDigest: facts.inputsDigest,
      mergedInputsDigest: mergedFacts.inputsDigest,
      dependencies: this.placement.dependenciesOf(project),
      cycle,
      removal: null,
      mayHaveBackend:
        facts.declaresBackend || settings.workflow.plan.some(({ kind }) => kind === 'run'),
      warnings: checkout.units.warningsOf(project.dir),
      problem:
        facts.problem ??
        (cycle && 'cycle') ??
        (sourceProblem === null ? null : 'source') ??
        (run.engine ? null : 'no-engine'),
    };
  }

  private deletionOf({ dir, workspace }: ProjectRef): Deletion | undefined {
    return this.found.deleted.find(
      ({ project }) => project.dir === dir && project.workspace === workspace,
    );
  }

  private keyOf(project: ProjectRef): string {
    const { base, repoId } = this.found;
    return projectKeyOf(repoId, project, base?.declaresSeveralAt(project) ?? false);
  }
}

/** In the `-var-file=PATH` form that comment arguments have. */
function workflowVarFiles({ workflow }: ProjectSettings, { workspace }: ProjectRef): string[] {
  const items = workflow.plan.flatMap((step) => (step.kind === 'plan' ? step.extraArgs : []));
  const words = [...wordsOfExtraArgs(items), `-var-file=env/${workspace}.tfvars`];
  return words.flatMap((word, index) => {
    const path = /^--?var-file$/.test(word)
      ? words[index + 1]
      : /^--?var-file=(.+)/.exec(word)?.[1];
    return path ? `-var-file=${path.replaceAll(/\$WORKSPACE\b|\$\{WORKSPACE\}/g, workspace)}` : [];
  });
}
