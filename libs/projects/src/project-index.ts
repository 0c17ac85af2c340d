import { MatchBudget } from '#config/glob';
import { overridesOf, type RepoOverrides } from '#config/overrides';
import { type DeclaredProject, projectsOnBranch, type RepoFile } from '#config/repo-file';
import type { RepoFlags, RepoReading } from '#config/repos/repo-keys';
import { resolveRepo } from '#config/resolve';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE, type ProjectRef, type ProjectSelector } from '#core/project';
import { normaliseDir } from '#core/project-names';
import type { SourceTree } from '#core/source-tree';
import { describeAbsent, withAbsentDir } from './absent-dirs.js';
import { ChangeSet } from './change-set.js';
import { DeclaredProjects } from './declared-projects.js';
import { expandGlobs } from './expand-globs.js';
import { digestInputs } from './inputs.js';
import { Layout } from './layout.js';
import { LinkedTree } from './linked-tree.js';
import { ModuleGraph } from './module-graph.js';
import { type EngineNeeds, findEngineNeeds } from './needs/engine-needs.js';
import { type ChangedProject, type Project, toProject, withDefaults } from './project.js';
import { readRepoFile } from './read-repo-file.js';
import type { Units } from './terragrunt/units.js';
import { UndeclaredProjects } from './undeclared-projects.js';

export type { ChangedProject, Project };

export interface IndexOptions {
  baseBranch: string;
  autoplanModules: boolean;
  /** From `resolveRepo`. Without it, as on a server with no `repos.yaml`. */
  repo?: RepoReading;
}

export interface ProjectFacts {
  inputsDigest: string;
  /** Also true if a file cannot be parsed. */
  declaresBackend: boolean;
  /** It has no configuration files, or its directory is or passes through a symlink. */
  problem: null | 'missing' | 'symlink';
}

/** The projects of one commit. The messages of its `UserError`s are safe in a comment. */
export class ProjectIndex {
  private readonly undeclared: UndeclaredProjects;

  private constructor(
    private readonly layout: Layout,
    private readonly repoFile: RepoFile,
    private readonly declared: DeclaredProjects,
    private readonly absent: DeclaredProject[],
    private readonly options: Required<IndexOptions>,
  ) {
    this.undeclared = new UndeclaredProjects(
      layout,
      options.repo,
      repoFile.autodiscover,
      declared.all.length > 0,
    );
  }

  /** `given` stands in for the tree's own `atlantis.yaml`. */
  static async load(
    source: SourceTree,
    options: IndexOptions,
    given?: RepoFile,
  ): Promise<ProjectIndex> {
    const tree = await LinkedTree.load(source);
    const repo = options.repo ?? resolveRepo({ repos: [] }, '');
    const repoFile = given ?? (await readRepoFile(tree, repo));
    const modules = await ModuleGraph.load(tree);
    const { declared, unmatched } = expandGlobs(
      projectsOnBranch(repoFile, options.baseBranch),
      () => tree.files.directories().filter((dir) => modules.hasConfiguration(dir)),
    );
    const layout = new Layout(tree, modules, declared);
    const absent = [...withAbsentDir(layout, declared), ...unmatched];
    return new ProjectIndex(layout, repoFile, new DeclaredProjects(declared), absent, {
      ...options,
      repo,
    });
  }

  get fileCount(): number {
    return this.layout.tree.source.entries.size;
  }

  get units(): Units {
    return this.layout.modules.units;
  }

  get flags(): RepoFlags {
    return this.options.repo.flags;
  }

  get plansInParallel(): boolean {
    return this.repoFile.parallelPlan ?? this.flags.parallelPlan;
  }

  get abortOnExecutionOrderFail(): boolean {
    return this.repoFile.abortOnExecutionOrderFail;
  }

  get allowedRegexpPrefixes(): readonly string[] {
    return this.repoFile.allowedRegexpPrefixes;
  }

  /** The number of entries that are left out because of their `branch`. */
  get onOtherBranches(): number {
    const { baseBranch } = this.options;
    return this.repoFile.projects.filter(({ branch }) => branch?.test(baseBranch) === false).length;
  }

  /** Those that the repository's file lists, in its order, with globs expanded. */
  get declaredProjects(): Project[] {
    return this.declared.all.map(toProject);
  }

  /** What this commit and its base set for a project. The base's is found by place, not by name. */
  overridesFor(project: Project, base: ProjectIndex | null): RepoOverrides | null {
    const namesake = base?.declared.find(project);
    const inBase = namesake ? [namesake] : (base?.declared.at(project) ?? []);
    return overridesOf({
      head: project.choices,
      base: inBase.map((one) => one.choices),
      automerge: this.repoFile.automerge,
    });
  }

  /** Keys and projects in the repository's file that have no effect, as lines of Markdown for the pull. */
  get warnings(): readonly string[] {
    return [...this.repoFile.warnings, ...describeAbsent(this.layout, this.absent)];
  }

  /**
   * A project without a directory is only warned of, unless the pull would pass because of it: if
   * it adds that entry, or changes a root module that no project stands for while nothing is planned.
   */
  refuseMistypedDirs(base: ProjectIndex | null, files: readonly string[], planned: number): void {
    const inBase = (dir: string) => base?.layout.tree.files.hasDirectory(dir);
    const absent = this.absent.filter(({ dir }) => !inBase(dir));
    if (absent.length === 0) return;
    const known = new Set((base ?? this).absent.map(({ dir }) => dir));
    // A glob may wait for its first directory, or lose its last.
    const added = absent.filter(({ dir, glob }) => glob === null && !known.has(dir));
    const budget = new MatchBudget();
    const isPassedOver = (dir: string) => this.undeclared.isRootModule(dir, budget);
    const missesRoot =
      planned === 0 && [...this.changesOf(files).candidates().keys()].some(isPassedOver);
    const refused = missesRoot ? absent : added;
    if (refused.length > 0) throw new UserError(describeAbsent(this.layout, refused).join('\n'));
  }

  /** Every project that is declared and has a directory, or that discovery would find. */
  findAll(): ChangedProject[] {
    const absent = new Set(this.absent);
    const declared = this.declared.all
      .filter((project) => !absent.has(project))
      .map((project) => ({ project: toProject(project), reason: `declared in ${project.where}` }));
    const dirs = new Map(this.layout.tree.files.directories().map((dir) => [dir, 'discovered']));
    return [...declared, ...this.undeclared.discover(dirs, new MatchBudget())];
  }

  /** For any project, declared or not: why these files reach it, or null if they do not. */
  reasonsOf(files: readonly string[]): (project: ProjectRef) => string | null {
    const changes = this.changesOf(files);
    return (project) =>
      changes.reasonFor(
        project.dir,
        this.declared.find(project)?.whenModified ?? null,
        new MatchBudget(),
      );
  }

  /** Includes projects whose `autoplan` is off, since a bare `plan` comment means those too. */
  async findChanged(changedFiles: readonly string[]): Promise<ChangedProject[]> {
    const changes = this.changesOf(changedFiles);
    const budget = new MatchBudget();
    const { tree } = this.layout;
    const declared = this.declared.all.flatMap((project) => {
      if (!tree.files.hasDirectory(project.dir) && !this.isLinked(project.dir)) return [];
      const reason = changes.reasonFor(project.dir, project.whenModified, budget);
      return reason === null ? [] : [{ project: toProject(project), reason }];
    });
    return [...declared, ...this.undeclared.discover(changes.candidates(), budget)];
  }

  select(selector: ProjectSelector): Project {
    if (selector.exactly) return this.find(selector.exactly);
    if (selector.name !== undefined) return toProject(this.declared.selectByName(selector.name));
    const dir = normaliseDir(selector.dir ?? '.');
    if (!this.layout.isDeclared(dir)) return this.undeclared.select(dir, selector.workspace);
    const workspace = selector.workspace ?? DEFAULT_WORKSPACE;
    return toProject(this.declared.selectAt({ dir, workspace }));
  }

  /** What stands at that directory and workspace now, even if it was renamed or removed. */
  find(ref: ProjectRef): Project {
    const declared = this.declared.find(ref);
    return declared ? toProject(declared) : withDefaults(ref);
  }

  byName(name: string): Project | undefined {
    const declared = this.declared.named(name);
    return declared && toProject(declared);
  }

  declaresSeveralAt(ref: { dir: string; workspace: string }): boolean {
    return this.declared.at(ref).length > 1;
  }

  /** `extraFiles` are further inputs, such as var files, by path from the repository's root. */
  async inspect(project: ProjectRef, extraFiles: readonly string[] = []): Promise<ProjectFacts> {
    const { dir } = project;
    const { modules } = this.layout;
    const whenModified = this.declared.find(project)?.whenModified ?? [];
    const missing = modules.hasConfiguration(dir) ? null : 'missing';
    return {
      inputsDigest: digestInputs(this.layout, { dir, whenModified, extraFiles }),
      declaresBackend: modules.mayDeclareBackend(dir),
      problem: this.isLinked(dir) ? 'symlink' : missing,
    };
  }

  /** The files that are here and not in `committed`. */
  filesBeyond(committed: SourceTree): string[] {
    return [...this.layout.tree.files].filter((path) => !committed.entries.has(path));
  }

  /** Of a directory's own files and its modules. */
  filesDigest(dir: string): string {
    return digestInputs(this.layout, { dir, whenModified: [], extraFiles: [] });
  }

  engineNeeds({ dir }: ProjectRef): Promise<EngineNeeds> {
    return findEngineNeeds(this.layout, dir);
  }

  private changesOf(files: readonly string[]): ChangeSet {
    const { autoplanModules, repo } = this.options;
    return new ChangeSet(this.layout, files, autoplanModules, repo.flags);
  }

  private isLinked(dir: string): boolean {
    return this.layout.tree.resolve(dir).links.length > 0;
  }
}
