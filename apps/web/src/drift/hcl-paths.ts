export type Step = string | number;

const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_-]*`;
const ADDRESS = new RegExp(
  String.raw`^((?:module\.${NAME}(?:${KEY})?\.)*)(${NAME})\.(${NAME})(${KEY})?$`,
  'u',
);
const STEP = new RegExp(String.raw`\.?(${NAME})|(${KEY})`, 'guy');
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');

export interface Block {
  /** Such as `module.network`; empty for the root module. */
  module: string;
  header: string;
  /** Of `count` or `for_each`, such as `[0]`. */
  key: string | null;
}

/** The `resource` block that declares an address. Null for an output or a data source. */
export function blockOf(address: string): Block | null {
  const [, modules = '', type, name, key] = ADDRESS.exec(address) ?? [];
  if (!type || type === 'output') return null;
  return { module: modules.slice(0, -1), header: `resource "${type}" "${name}"`, key: key ?? null };
}

/** `whole` is false if the path goes on in a way that cannot be shown. */
export function stepsOf(path: string): { steps: Step[]; whole: boolean } {
  const steps: Step[] = [];
  let length = 0;
  for (const [text, name, key = ''] of path.matchAll(STEP)) {
    if (text.includes('(redacted)')) break;
    const parsed: unknown = name ?? JSON.parse(key.slice(1, -1));
    steps.push(typeof parsed === 'number' ? parsed : String(parsed));
    length += text.length;
  }
  return { steps, whole: length > 0 && length === path.length };
}

/** Takes strings as JSON writes them. HCL has templates, and lacks two of JSON's escapes. */
export function escapeForHcl(text: string, { quoted = true } = {}): string {
  const plain = text.replaceAll(/([$%])\{/g, '$1$1{');
  const spelled: Record<string, string> = { '\\b': '\\u0008', '\\f': '\\u000c' };
  return quoted ? plain.replaceAll(/\\./g, (escape) => spelled[escape] ?? escape) : plain;
}

export const quote = (text: string) => escapeForHcl(JSON.stringify(text));

export const keyText = (key: string) => (WHOLE_NAME.test(key) ? key : quote(key));
