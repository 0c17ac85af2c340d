import {
  type Alias,
  type ErrorCode,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
} from 'yaml';
import { UserError } from '#core/errors';
import type { Problems } from '../problems.js';
import { tightenYaml } from './loose-forms.js';

const MAX_YAML_BYTES = 512 * 1024;
/** In characters read, so that aliases cannot multiply a small file into a huge one. */
const MAX_EXPANDED_SIZE = 8 * MAX_YAML_BYTES;
const SIZE_OF_A_NODE = 16;

// The parser's own messages quote the text at fault, which may be a secret.
const SYNTAX_REMEDIES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'Use single quotes around text that has backslashes.',
  BAD_INDENT: 'Line up the items of each list and the keys of each map, and close all brackets.',
  BAD_SCALAR_START: 'Put quotes around a value that starts with a special character.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around a value that has a colon.',
  MISSING_CHAR:
    'The indentation is off, or a closing quote or bracket, a comma, a colon or a dash is missing.',
  MULTIPLE_DOCS: 'Keep one document: remove the `---`.',
  RESOURCE_EXHAUSTION: 'It is nested too deeply.',
  TAB_AS_INDENT: 'Indent with spaces, not tabs.',
  TAG_RESOLVE_FAILED: 'Put quotes around a value that starts with `!`.',
};
const SAVE_AS_UTF8 = 'Save it as UTF-8.';
const ODD_SPACE = 'This has a no-break or invisible space. Type a plain one in its place.';
const STANDARD_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge)$/;

/** For what an editor or a web page puts in, which would make another value than the one seen. */
function lookAlikeProblem({ value, type }: Scalar): string | null {
  const text = String(value);
  if (text.includes('\uFFFD')) return `This has a character that is not UTF-8. ${SAVE_AS_UTF8}`;
  if (type !== 'PLAIN') return null;
  if (/^[\u00A0\u200B]|[\u00A0\u200B]$|:\u00A0/.test(text)) return ODD_SPACE;
  return /^[‘“„].*[’”“]$/s.test(text) ? 'This has curly quotes. Type straight ones.' : null;
}

function parse(source: string) {
  const lines = new LineCounter();
  const document = parseDocument(source, {
    schema: 'failsafe',
    lineCounter: lines,
    prettyErrors: false,
    // The parser's check is quadratic, so duplicates are found while reading instead.
    uniqueKeys: false,
  });
  return { document, lines };
}

/** A valid file is never changed, and a fault is reported for the file as it was written. */
function parseLeniently(source: string) {
  const strict = parse(source);
  if (strict.document.errors.length === 0) return strict;
  const tightened = tightenYaml(source);
  if (tightened === source || tightened.length > 2 * MAX_YAML_BYTES) return strict;
  const lenient = parse(tightened);
  return lenient.document.errors.length === 0 ? lenient : strict;
}

/** A parsed document that knows its lines and aliases. Scalars stay text: `1.10` is not 1.1. */
export class YamlFile {
  /** Null if the file is empty or not valid. */
  readonly root: Node | null = null;
  readonly valid: boolean = false;
  private readonly lines = new LineCounter();
  private readonly targets = new Map<Alias, Node>();
  private expandedSize = 0;

  constructor(
    text: string,
    readonly name: string,
    readonly problems: Problems,
  ) {
    if (Buffer.byteLength(text) > MAX_YAML_BYTES) {
      problems.add(name, `The file is larger than ${MAX_YAML_BYTES / 1024} KiB. Shorten it.`);
      return;
    }
    if (text.includes('\0')) {
      problems.add(name, `The file is UTF-16, or is not text. ${SAVE_AS_UTF8}`);
      return;
    }
    const source = text.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');
    const { document, lines } = parseLeniently(source);
    this.lines = lines;
    // Later syntax errors are mostly echoes of the first.
    const [error] = document.errors;
    const pasted = error && /^```|^ *\u00A0|:\u00A0/m.exec(source);
    if (pasted) {
      const problem = pasted[0] === '```' ? 'This is a Markdown fence. Remove it.' : ODD_SPACE;
      problems.add(this.placeAt(pasted.index), problem);
    } else if (error) {
      const remedy = SYNTAX_REMEDIES[error.code] ?? 'Check the indentation and the quotes.';
      problems.add(this.placeAt(error.pos[0]), `This is not valid YAML. ${remedy}`);
    } else if (this.linkAliases(document.contents)) {
      this.root = document.contents;
      this.valid = true;
    }
  }

  placeOf(node: unknown): string {
    return this.placeAt(isNode(node) ? (node.range?.[0] ?? 0) : 0);
  }

  /** The node itself, or what it is an alias of. */
  resolve(node: unknown): Node | null {
    const resolved = isAlias(node) ? this.targets.get(node) : node;
    this.expandedSize += SIZE_OF_A_NODE + (isScalar(resolved) ? String(resolved.value).length : 0);
    if (this.expandedSize > MAX_EXPANDED_SIZE) {
      throw new UserError(`${this.placeOf(node)}: The aliases expand to too much. Use fewer.`);
    }
    return isNode(resolved) ? resolved : null;
  }

  private placeAt(offset: number): string {
    const { line, col } = this.lines.linePos(offset);
    return [this.name, line, ...(this.problems.options.columns ? [col] : [])].join(':');
  }

  private linkAliases(root: Node | null): boolean {
    const anchors = new Map<string, Node>();
    const pending: unknown[] = [root];
    let valid = true;
    const refuse = (node: Node, message: string) => {
      this.problems.add(this.placeOf(node), message);
      valid = false;
    };
    while (pending.length > 0) {
      const node = pending.pop();
      if (!isNode(node)) continue;
      if (isAlias(node)) {
        const target = anchors.get(node.source);
        if (target) this.targets.set(node, target);
        else refuse(node, 'This alias has no anchor. Put quotes around a value starting with `*`.');
        continue;
      }
      if (node.tag !== undefined && !STANDARD_TAG.test(node.tag)) {
        refuse(node, 'Tags are not supported. Put quotes around a value starting with `!`.');
      }
      if (isScalar(node)) {
        const problem = lookAlikeProblem(node);
        if (problem) refuse(node, problem);
      }
      if (node.anchor) anchors.set(node.anchor, node);
      if (isSeq(node)) for (const item of node.items.toReversed()) pending.push(item);
      if (isMap(node))
        for (const pair of node.items.toReversed()) pending.push(pair.value, pair.key);
    }
    return valid;
  }
}
