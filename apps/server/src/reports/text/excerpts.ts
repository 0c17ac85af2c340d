import { head } from '#core/cut-text';
import { code, fenced, paragraphs } from './markdown.js';

const RESOURCE_HEADING =
  /^(?= {0,2}# .* (?:will be|must be|is tainted|has moved|has changed|has been|will no longer))/m;
const DESTRUCTIVE_HEADING = /^ *# .* (?:destroyed|replaced)/;
const CUT_NOTE_ROOM = 80;

/** Lets forges colour whole resources. Deeper lines stay as they are: a heredoc may hold any text. */
export function asDiff(planText: string): string {
  return planText.replaceAll(/^ {2}(?=[-+~] )/gm, '');
}

/** Keeps whole resources while they fit, those that are destroyed or replaced first. */
export function cutPlan(text: string, room: number): string {
  if (text.length <= room) return text;
  const blocks = text.split(RESOURCE_HEADING);
  const ordered = [
    ...blocks.filter((block) => DESTRUCTIVE_HEADING.test(block)),
    ...blocks.filter((block) => !DESTRUCTIVE_HEADING.test(block)),
  ];
  let left = room - CUT_NOTE_ROOM;
  const kept: string[] = [];
  for (const block of ordered) {
    const fits = block.length + 2 <= left;
    kept.push((fits ? block : head(block, left - 2)).trimEnd());
    left -= block.length + 2;
    if (!fits) break;
  }
  return `${kept.join('\n\n')}\n\n... cut to fit; destroys and replacements come first.`;
}

/** Keeps the first error and what follows it, or else the end. */
function cutOutput(text: string, room: number): string {
  if (text.length <= room) return text;
  const length = Math.max(0, room - CUT_NOTE_ROOM);
  const firstError = text.search(/^[│ ]*Error: /m);
  const start = Math.min(firstError === -1 ? Infinity : firstError, text.length - length);
  const excerpt = head(text.slice(start).replace(/^[\uDC00-\uDFFF]/, ''), length);
  return `... cut to fit.\n${excerpt}${start + length < text.length ? '\n...' : ''}`;
}

export function outputBlock(output: string, room: number, runId: string | null): string {
  return paragraphs(
    fenced(cutOutput(output, room)),
    output.length > room && wholeOutputHint(runId),
  );
}

export function wholeOutputHint(runId: string | null): string {
  return runId === null
    ? ''
    : `For all of it, run ${code(`planlock runs log ${runId}`)} on the server.`;
}
