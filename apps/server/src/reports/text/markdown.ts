import { selectorFlags } from '#core/comment/selector-flags';
import type { CommandName } from '#core/command';
import { DEFAULT_WORKSPACE, type ProjectRef } from '#core/project';

// Whatever comes from a repository or a user goes through `code` or `fenced`, where it can neither
// mention anyone nor break the comment around it.

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(shortest, longest + 1));
}

export function code(text: string): string {
  const line = text.replaceAll(/\p{Cc}+/gu, ' ');
  const fence = fenceFor(line, 1);
  return fence === '`' ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

export function fenced(text: string, language = 'text'): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.replaceAll('\0', '').trimEnd()}\n${fence}`;
}

export function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b and 3 more` */
export function listed(items: string[], most = 10): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function link(text: string, url: string | undefined): string | undefined {
  return url && `[${text}](${url})`;
}

export function shortSha(sha: string): string {
  return code(sha.slice(0, 10));
}

export function projectTitle({ dir, workspace, name }: ProjectRef): string {
  const place =
    workspace === DEFAULT_WORKSPACE ? code(dir) : `${code(dir)}, workspace ${code(workspace)}`;
  return name === null || name === dir ? place : `${code(name)} (${place})`;
}

/** Writes out a command that the reader can paste. */
export type Say = (command: CommandName, project?: ProjectRef, more?: string) => string;

export function sayWith(executableName: string): Say {
  return (command, project, more) =>
    code(
      [executableName, command, project && selectorFlags(project), more].filter(Boolean).join(' '),
    );
}
