import { posix } from 'node:path';

/** `file:line` for each stretch of lines that `fmt -diff` would change. `dir` is where it ran. */
export function unformattedPlaces(diff: string, dir: string): string[] {
  const places: string[] = [];
  let file = '';
  let line = 0;
  let isChanging = false;
  for (const text of diff.split('\n')) {
    const [, named] = /^--- old\/([^\t]+)/.exec(text) ?? [];
    const [, start] = /^@@ -(\d+)/.exec(text) ?? [];
    const changes = /^[-+]/.test(text) && !/^(--- old|\+\+\+ new)\//.test(text);
    if (named !== undefined) file = posix.join(dir, named);
    if (start !== undefined) line = Number(start);
    if (changes && !isChanging && file !== '') places.push(`${file}:${line}: not formatted`);
    if (/^[- ]/.test(text)) line++;
    isChanging = changes;
  }
  return places;
}
