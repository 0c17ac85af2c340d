import type { Part } from '#review/markdown/part';
import { outputBlock } from './excerpts.js';
import { folded } from './markdown.js';

/** For `--verbose`. */
export function logPart(log: string | undefined, runId: string | null): Part[] {
  if (!log) return [];
  const render = (room: number) => folded('Log', outputBlock(log, room, runId));
  return [{ urgent: false, length: log.length, render }];
}
