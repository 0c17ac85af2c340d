import { DEFAULT_WORKSPACE, type ProjectRef } from '../project.js';
import { quoteWord } from './shell-words.js';

/** The flags that select this project in a comment. */
export function selectorFlags(project: ProjectRef): string {
  if (project.name !== null) return `-p ${quoteWord(project.name)}`;
  const dir = `-d ${quoteWord(project.dir)}`;
  if (project.workspace === DEFAULT_WORKSPACE) return dir;
  return `${dir} -w ${quoteWord(project.workspace)}`;
}
