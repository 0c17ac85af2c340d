/** `module.a["k"].type.name[0]`. A provisioner's lines have more before their colon. */
export const ADDRESS_PATTERN = String.raw`(?:[\p{L}\p{N}_.-]|\[(?:\d+|"(?:[^"\\\n]|\\.)*")\])+`;

const PROGRESS = [
  'Refreshing state\\.\\.\\.',
  'Preparing import\\.\\.\\.',
  '(?:Reading|Opening|Closing|Still \\w+)\\.\\.\\.',
  '(?:Read|Open|Opening|Close|Closing) complete after',
];
const PROGRESS_LINE = new RegExp(`^${ADDRESS_PATTERN}: (?:${PROGRESS.join('|')}).*\\n?`, 'gmu');
const TRAILER =
  /^(?:─+\n+)?Saved the plan to:\s.*\n+To perform exactly these actions.*\n.* apply ".*"$/gm;

/** Cuts the progress lines, and the engine's advice to run `apply` on a file that nobody has. */
export function tidyPlanText(text: string): string {
  return text.replace(PROGRESS_LINE, '').replace(TRAILER, '').replace(/^\n+/, '').trimEnd();
}

const RESOURCE_HEADER = new RegExp(`^ {2}# (${ADDRESS_PATTERN}) `, 'u');
const OUTPUT_ATTRIBUTE = /^ {6}[-+~ ] output +=/;
const INSIDE_ATTRIBUTE = /^(?: {9}| {8}(?:[}\])]|EOT)|$)/;

/**
 * Replaces the `output` attribute of these resources, however many lines it has. The function that
 * is returned takes one text, whole or in pieces that end with a line.
 */
export function outputAttributeMask(addresses: ReadonlySet<string>): (text: string) => string {
  let inResource = false;
  let inOutput = false;
  const mask = (line: string, ending: string): string => {
    if (inOutput && INSIDE_ATTRIBUTE.test(line)) return '';
    const address = RESOURCE_HEADER.exec(line)?.[1];
    if (address !== undefined) inResource = addresses.has(address);
    const attribute = inResource ? OUTPUT_ATTRIBUTE.exec(line)?.[0] : undefined;
    inOutput = attribute !== undefined && !line.endsWith('= (known after apply)');
    return (inOutput ? `${attribute} (sensitive value)` : line) + ending;
  };
  return (text) =>
    addresses.size === 0
      ? text
      : text.replace(/([^\n]*)(\n|$)/g, (_, line: string, ending: string) => mask(line, ending));
}
