import { code, listed } from '#core/comment/markdown';
import { selectorFlags } from '#core/comment/selector-flags';
import type { CommandName } from '#core/command';
import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';

export { bullets, code, counted, fenced, folded, listed, paragraphs } from '#core/comment/markdown';

export function link(text: string, url: string | undefined): string | undefined {
  return url && `[${text}](${url})`;
}

export function shortSha(sha: string): string {
  return code(sha.slice(0, 10));
}

/** For a list that is cut already, which `listed` would cut again. `count` is its whole length. */
export function listedOf(shown: string[], count: number): string {
  return [...shown, ...(count > shown.length ? [`${count - shown.length} more`] : [])].join(', ');
}

export function projectTitle({ dir, workspace, name }: ProjectRef): string {
  const place =
    workspace === DEFAULT_WORKSPACE ? code(dir) : `${code(dir)}, workspace ${code(workspace)}`;
  return name === null || name === dir ? place : `${code(name)} (${place})`;
}

export function projectTitles(projects: ProjectRef[]): string {
  return listed(projects.map(projectTitle), 30);
}

/** Writes out a command that the reader can paste. */
export type Say = (command: CommandName, project?: ProjectRef, more?: string) => string;

export function sayWith(executableName: string): Say {
  return (command, project, more) =>
    code(
      [executableName, command, project && selectorFlags(project), more].filter(Boolean).join(' '),
    );
}
