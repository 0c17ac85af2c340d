import type { Autodiscover } from '#config/autodiscover';
import { type Glob, MatchBudget } from '#config/glob';
import type { RepoReading } from '#config/repos/repo-keys';
import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import { DEFAULT_WORKSPACE } from '#core/project';
import { dirProblem, workspaceProblem } from '#core/project-names';
import { dirAboveModules } from './discovery.js';
import type { Layout } from './layout.js';
import { type ChangedProject, type Project, withDefaults } from './project.js';

function assertValid(what: string, value: string, problem: string | null): void {
  if (problem !== null) throw new UserError(`The ${what} ${inlineCode(value)} ${problem}.`);
}

/** The projects that a repository's file does not list: discovered, or named in a command. */
export class UndeclaredProjects {
  private readonly discovers: boolean;
  private readonly ignorePaths: Glob[];

  /** The server's `autodiscover` wins over the file's `own`, and that over the flag. */
  constructor(
    private readonly layout: Layout,
    { autodiscover, flags }: RepoReading,
    own: Autodiscover,
    declaresAny: boolean,
  ) {
    const mode = autodiscover.mode ?? own.mode ?? flags.autodiscoverMode;
    this.discovers = mode === 'enabled' || (mode === 'auto' && !declaresAny);
    this.ignorePaths = autodiscover.ignorePaths ?? own.ignorePaths ?? [];
  }

  /** `reasons` holds the directories to consider. */
  discover(reasons: ReadonlyMap<string, string>, budget: MatchBudget): ChangedProject[] {
    return [...(this.discovers ? reasons : [])]
      .filter(([dir]) => this.isRootModule(dir, budget))
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(([dir, reason]) => ({ project: this.at(dir), reason }));
  }

  /** Whether discovery would take it, were it on. */
  isRootModule(dir: string, budget: MatchBudget): boolean {
    const { modules } = this.layout;
    if (this.layout.isDeclared(dir) || dirAboveModules(dir) !== null) return false;
    return (
      modules.hasConfiguration(dir) && !modules.isOnlyModule(dir) && !this.isIgnored(dir, budget)
    );
  }

  select(dir: string, workspace?: string): Project {
    if (this.discovers && this.isIgnored(dir, new MatchBudget())) {
      throw new UserError(
        `\`autodiscover.ignore_paths\` covers ${inlineCode(dir)}. Declare it under \`projects\` to plan it.`,
      );
    }
    return this.at(dir, workspace);
  }

  private isIgnored(dir: string, budget: MatchBudget): boolean {
    return this.ignorePaths.some((glob) => glob.matches(dir, budget));
  }

  private at(dir: string, chosenWorkspace?: string): Project {
    const workspace =
      chosenWorkspace ?? this.layout.modules.cloudWorkspace(dir) ?? DEFAULT_WORKSPACE;
    assertValid('directory', dir, dirProblem(dir));
    assertValid('workspace', workspace, workspaceProblem(workspace));
    return withDefaults({ dir, workspace, name: null });
  }
}
