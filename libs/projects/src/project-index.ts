import { MatchBudget } from '#config/glob';
import { overridesOf, type RepoOverrides } from '#config/overrides';
import { type DeclaredProject, projectsOnBranch, type RepoFile } from '#config/repo-file';
import type { RepoReading } from '#config/repos/repo-keys';
import { resolveRepo } from '#config/resolve';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE, type ProjectRef, type ProjectSelector } from '#core/project';
import { dirProblem, normaliseDir, workspaceProblem } from '#core/project-names';
import type { SourceTree } from '#core/source-tree';
import { didYouMean } from '#core/suggest';
import { ChangeSet } from './change-set.js';
import { dirAboveModules } from './discovery.js';
import { expandGlobs } from './expand-globs.js';
import { digestInputs } from './inputs.js';
import { Layout } from './layout.js';
import { LinkedTree } from './linked-tree.js';
import { ModuleGraph } from './module-graph.js';
import { append } from './paths.js';
import { type Project, toProject, withDefaults } from './project.js';
import { readRepoFile } from './read-repo-file.js';

export type { Project };

export interface IndexOptions {
  baseBranch: string;
  autoplanModules: boolean;
  /** From `resolveRepo`. Without it, as on a server with no `repos.yaml`. */
  repo?: RepoReading;
}

export interface ChangedProject {
  project: Project;
  /** A phrase in Markdown. */
  reason: string;
}

export interface ProjectFacts {
  inputsDigest: string;
  /** Also true if a file cannot be parsed. */
  declaresBackend: boolean;
  /** It has no configuration files, or its directory is or passes through a symlink. */
  problem: null | 'missing' | 'symlink';
}

const MAX_CHOICES_SHOWN = 10;

function assertValid(what: string, value: string, problem: string | null): void {
  if (problem !== null) throw new UserError(`The ${what} ${inlineCode(value)} ${problem}.`);
}

const choices = (values: string[]) => inlineCodeList(values.slice(0, MAX_CHOICES_SHOWN));

/** The projects of one commit. The messages of its `UserError`s are safe in a comment. */
export class ProjectIndex {
  private readonly declaredByDir = new Map<string, DeclaredProject[]>();
  private readonly declaredByName = new Map<string, DeclaredProject>();

  private constructor(
    private readonly layout: Layout,
    private readonly repoFile: RepoFile,
    private readonly declared: DeclaredProject[],
    private readonly options: Required<IndexOptions>,
  ) {
    for (const project of declared) {
      append(this.declaredByDir, project.dir, project);
      if (project.name !== null) this.declaredByName.set(project.name, project);
    }
  }

  static async load(source: SourceTree, options: IndexOptions): Promise<ProjectIndex> {
    const tree = await LinkedTree.load(source);
    const repo = options.repo ?? resolveRepo({ repos: [] }, '');
    const repoFile = await readRepoFile(tree, repo);
    const modules = await ModuleGraph.load(tree);
    const declared = expandGlobs(projectsOnBranch(repoFile, options.baseBranch), () =>
      tree.files.directories().filter((dir) => modules.hasConfiguration(dir)),
    );
    const layout = new Layout(tree, modules, declared);
    return new ProjectIndex(layout, repoFile, declared, { ...options, repo });
  }

  get abortOnExecutionOrderFail(): boolean {
    return this.repoFile.abortOnExecutionOrderFail;
  }

  get allowedRegexpPrefixes(): readonly string[] {
    return this.repoFile.allowedRegexpPrefixes;
  }

  /** Those that the repository's file lists, in its order, with globs expanded. */
  get declaredProjects(): Project[] {
    return this.declared.map(toProject);
  }

  /** What this commit and its base set for a project. The base's is found by place, not by name. */
  overridesFor(project: Project, base: ProjectIndex | null): RepoOverrides | null {
    const namesake = base?.findDeclared(project);
    const inBase = namesake ? [namesake] : (base?.declaredAt(project) ?? []);
    return overridesOf({
      head: project.choices,
      base: inBase.map((one) => one.choices),
      automerge: this.repoFile.automerge,
    });
  }

  /** Keys in the repository's file that have no effect, as lines of Markdown for the pull. */
  get warnings(): readonly string[] {
    return this.repoFile.warnings;
  }

  /** Includes projects whose `autoplan` is off, since a bare `plan` comment means those too. */
  async findChanged(changedFiles: readonly string[]): Promise<ChangedProject[]> {
    const changes = new ChangeSet(this.layout, changedFiles, this.options.autoplanModules);
    const budget = new MatchBudget();
    const { tree } = this.layout;
    const declared = this.declared.flatMap((project) => {
      if (!tree.files.hasDirectory(project.dir) && !this.isLinked(project.dir)) return [];
      const reason = changes.reasonFor(project.dir, project.whenModified, budget);
      return reason === null ? [] : [{ project: toProject(project), reason }];
    });
    const discovered = [...(this.discovers ? changes.candidates() : [])]
      .filter(([dir]) => this.isDiscoverable(dir) && !this.isIgnored(dir, budget))
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(([dir, reason]) => ({ project: this.undeclared(dir), reason }));
    return [...declared, ...discovered];
  }

  select(selector: ProjectSelector): Project {
    if (selector.exactly) return this.find(selector.exactly);
    if (selector.name !== undefined) return this.selectByName(selector.name);
    const dir = normaliseDir(selector.dir ?? '.');
    const inDir = this.declaredByDir.get(dir);
    if (inDir === undefined) {
      if (this.discovers && this.isIgnored(dir, new MatchBudget())) {
        throw new UserError(
          `\`autodiscover.ignore_paths\` covers ${inlineCode(dir)}. Declare it under \`projects\` to plan it.`,
        );
      }
      return this.undeclared(dir, selector.workspace);
    }

    const workspace = selector.workspace ?? DEFAULT_WORKSPACE;
    const matches = this.declaredAt({ dir, workspace });
    // A project without a name has no other way to be selected.
    const match = matches.length === 1 ? matches[0] : matches.find(({ name }) => name === null);
    if (match) return toProject(match);
    if (matches.length === 0) {
      const known = choices([...new Set(inDir.map((project) => project.workspace))]);
      throw new UserError(
        `${inlineCode(dir)} has no workspace ${inlineCode(workspace)}. Choose one with \`-w\`: ${known}.`,
      );
    }
    const names = choices(matches.flatMap((project) => project.name ?? []));
    throw new UserError(
      `${inlineCode(dir)} has several projects. Choose one with \`-p\`: ${names}.`,
    );
  }

  /** What stands at that directory and workspace now, even if it was renamed or removed. */
  find(ref: ProjectRef): Project {
    const declared = this.findDeclared(ref);
    return declared ? toProject(declared) : withDefaults(ref);
  }

  byName(name: string): Project | undefined {
    const declared = this.declaredByName.get(name);
    return declared && toProject(declared);
  }

  declaresSeveralAt(ref: { dir: string; workspace: string }): boolean {
    return this.declaredAt(ref).length > 1;
  }

  /** `extraFiles` are further inputs, such as var files, by path from the repository's root. */
  async inspect(project: ProjectRef, extraFiles: readonly string[] = []): Promise<ProjectFacts> {
    const { dir } = project;
    const { modules } = this.layout;
    const whenModified = this.findDeclared(project)?.whenModified ?? [];
    const missing = modules.hasConfiguration(dir) ? null : 'missing';
    return {
      inputsDigest: digestInputs(this.layout, { dir, whenModified, extraFiles }),
      declaresBackend: modules.mayDeclareBackend(dir),
      problem: this.isLinked(dir) ? 'symlink' : missing,
    };
  }

  private get discovers(): boolean {
    const { autodiscover, flags } = this.options.repo;
    const mode = autodiscover.mode ?? this.repoFile.autodiscover.mode ?? flags.autodiscoverMode;
    return mode === 'enabled' || (mode === 'auto' && this.declared.length === 0);
  }

  private isDiscoverable(dir: string): boolean {
    const { modules } = this.layout;
    if (this.layout.isDeclared(dir) || dirAboveModules(dir) !== null) return false;
    return modules.hasConfiguration(dir) && !modules.isOnlyModule(dir);
  }

  private isIgnored(dir: string, budget: MatchBudget): boolean {
    const globs =
      this.options.repo.autodiscover.ignorePaths ?? this.repoFile.autodiscover.ignorePaths ?? [];
    return globs.some((glob) => glob.matches(dir, budget));
  }

  private isLinked(dir: string): boolean {
    return this.layout.tree.resolve(dir).links.length > 0;
  }

  private declaredAt({ dir, workspace }: { dir: string; workspace: string }): DeclaredProject[] {
    return (this.declaredByDir.get(dir) ?? []).filter((project) => project.workspace === workspace);
  }

  private findDeclared(ref: ProjectRef): DeclaredProject | undefined {
    const matches = this.declaredAt(ref);
    return matches.length === 1 ? matches[0] : matches.find(({ name }) => name === ref.name);
  }

  private selectByName(name: string): Project {
    const project = this.byName(name);
    if (project) return project;
    const names = [...this.declaredByName.keys()];
    const otherwise =
      names.length > 0
        ? `Names include ${choices(names)}.`
        : 'Use `-d`, or name it in `atlantis.yaml`.';
    throw new UserError(
      `No project is named ${inlineCode(name)}. ${didYouMean(name, names, otherwise)}`,
    );
  }

  private undeclared(dir: string, chosenWorkspace?: string): Project {
    const workspace =
      chosenWorkspace ?? this.layout.modules.cloudWorkspace(dir) ?? DEFAULT_WORKSPACE;
    assertValid('directory', dir, dirProblem(dir));
    assertValid('workspace', workspace, workspaceProblem(workspace));
    return withDefaults({ dir, workspace, name: null });
  }
}
