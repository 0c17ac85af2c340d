import type { DeclaredProject } from '#config/repo-file';
import { inlineCode } from '#core/comment/inline-code';
import { closestWord } from '#core/suggest';
import type { Layout } from './layout.js';

const MOST_NAMED = 10;

/** The declared projects that no directory, link or submodule stands for. */
export function withAbsentDir({ tree }: Layout, declared: DeclaredProject[]): DeclaredProject[] {
  return declared.filter(({ dir }) => {
    const { path, links } = tree.resolve(dir);
    return !tree.files.hasDirectory(dir) && links.length === 0 && path === dir;
  });
}

/** A line of Markdown for each. */
export function describeAbsent({ tree }: Layout, projects: DeclaredProject[]): string[] {
  const dirs = projects.length > 0 ? tree.files.directories() : [];
  const lines = projects.slice(0, MOST_NAMED).map(({ dir, where, glob }) => {
    const closest = glob ? undefined : closestWord(dir, dirs);
    const fault = glob ? 'matches no directory with Terraform files' : 'is not a directory';
    const remedy = closest ? `Did you mean ${inlineCode(closest)}?` : 'Correct it or remove it.';
    return `${where}: The \`dir\` ${inlineCode(dir)} ${fault}, so nothing is planned for it. ${remedy}`;
  });
  return projects.length > MOST_NAMED ? [...lines, 'There are more like these.'] : lines;
}
