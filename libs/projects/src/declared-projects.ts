import type { DeclaredProject } from '#config/repo-file';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import type { ProjectRef } from '#core/project';
import { didYouMean } from '#core/suggest';
import { append } from './paths.js';

type Place = Pick<ProjectRef, 'dir' | 'workspace'>;

const MAX_CHOICES_SHOWN = 10;

const choices = (values: string[]) => inlineCodeList(values.slice(0, MAX_CHOICES_SHOWN));

/** The projects that a repository's file lists for one base branch, by name and by place. */
export class DeclaredProjects {
  private readonly byDir = new Map<string, DeclaredProject[]>();
  private readonly byName = new Map<string, DeclaredProject>();

  constructor(readonly all: readonly DeclaredProject[]) {
    for (const project of all) {
      append(this.byDir, project.dir, project);
      if (project.name !== null) this.byName.set(project.name, project);
    }
  }

  named(name: string): DeclaredProject | undefined {
    return this.byName.get(name);
  }

  at({ dir, workspace }: Place): DeclaredProject[] {
    return (this.byDir.get(dir) ?? []).filter((project) => project.workspace === workspace);
  }

  /** The name counts only where several share the place. */
  find(ref: ProjectRef): DeclaredProject | undefined {
    const matches = this.at(ref);
    return matches.length === 1 ? matches[0] : matches.find(({ name }) => name === ref.name);
  }

  selectByName(name: string): DeclaredProject {
    const project = this.named(name);
    if (project) return project;
    const names = [...this.byName.keys()];
    const otherwise =
      names.length > 0
        ? `Names include ${choices(names)}.`
        : 'Use `-d`, or name it in `atlantis.yaml`.';
    throw new UserError(
      `No project is named ${inlineCode(name)}. ${didYouMean(name, names, otherwise)}`,
    );
  }

  /** For a directory that is declared. */
  selectAt({ dir, workspace }: Place): DeclaredProject {
    // A project without a name has no other way to be selected.
    const match = this.find({ dir, workspace, name: null });
    if (match) return match;
    const matches = this.at({ dir, workspace });
    if (matches.length === 0) {
      const known = choices([...new Set(this.byDir.get(dir)?.map((one) => one.workspace))]);
      throw new UserError(
        `${inlineCode(dir)} has no workspace ${inlineCode(workspace)}. Choose one with \`-w\`: ${known}.`,
      );
    }
    const names = choices(matches.flatMap((project) => project.name ?? []));
    throw new UserError(
      `${inlineCode(dir)} has several projects. Choose one with \`-p\`: ${names}.`,
    );
  }
}
