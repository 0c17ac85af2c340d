import { ADDRESS_PATTERN } from './plan-text.js';

const STARTS = [
  'Creating|Modifying|Destroying|Importing|Reading|Opening|Closing|Refreshing state|Preparing import',
  'Still (?:creating|modifying|destroying|importing|reading|opening|closing)',
].join('|');
const ENDS = 'Creation|Modifications|Destruction|Import|Read|Open|Opening|Close|Closing';
const DURATION = String.raw`(?:\d+[hms])+`;
const PROGRESS_LINE = new RegExp(
  String.raw`^(?<address>${ADDRESS_PATTERN})(?<deposed> \(deposed object \w+\))?: ` +
    String.raw`(?<words>(?<start>${STARTS})\.\.\.|(?<end>${ENDS}) complete(?: after ${DURATION})?)(?: \[|$)`,
  'u',
);
const ELAPSED = new RegExp(String.raw`[[ ](${DURATION} elapsed)\]$`);
/** The engines print nothing near this long, and the pattern needs stack for each character. */
const MAX_LINE_LENGTH = 10_000;

export interface ProgressLine {
  address: string;
  /** Such as `Creating` or `Creation`. */
  verb: string;
  isEnd: boolean;
  /** The line without its `[id=...]`, which is a value of the resource. */
  text: string;
}

export function parseProgressLine(line: string): ProgressLine | null {
  const groups = line.length <= MAX_LINE_LENGTH ? PROGRESS_LINE.exec(line)?.groups : undefined;
  if (!groups) return null;
  const { address = '', deposed = '', words = '', start, end } = groups;
  const elapsed = start?.startsWith('Still') ? ELAPSED.exec(line)?.[1] : undefined;
  return {
    address,
    verb: start ?? end ?? '',
    isEnd: end !== undefined,
    text: `${address}${deposed}: ${words}${elapsed ? ` [${elapsed}]` : ''}`,
  };
}
