import { createRequire } from 'node:module';
import { Language, type Node, Parser } from 'web-tree-sitter';

const GRAMMAR = '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm';
/** Recovering from errors can take the parser very long. CPU time is fair on a busy machine. */
const MAX_CPU_MICROSECONDS = 3_000_000;
const MAX_LENGTH = 4 * 1024 * 1024;

let language: Promise<Language> | undefined;

async function loadLanguage(): Promise<Language> {
  await Parser.init();
  return Language.load(createRequire(import.meta.url).resolve(GRAMMAR));
}

/** Null if `text` does not parse. No node may outlive `read`. */
export async function parseHcl<Result>(
  text: string,
  read: (root: Node) => Result,
): Promise<Result | null> {
  if (text.length > MAX_LENGTH) return null;
  const grammar = await (language ??= loadLanguage());
  const parser = new Parser().setLanguage(grammar);
  const start = process.cpuUsage();
  const tree = parser.parse(text, null, {
    progressCallback: () => process.cpuUsage(start).user > MAX_CPU_MICROSECONDS,
  });
  try {
    return tree === null || tree.rootNode.hasError ? null : read(tree.rootNode);
  } finally {
    tree?.delete();
    parser.delete();
  }
}

function members(parent: Node, type: 'block' | 'attribute', name: string): Node[] {
  const body = parent.namedChildren.find((child) => child.type === 'body');
  return (body?.namedChildren ?? []).filter(
    (child) => child.type === type && child.firstNamedChild?.text === name,
  );
}

export function blocks(parents: Node[], name: string): Node[] {
  return parents.flatMap((parent) => members(parent, 'block', name));
}

export function expressions(parents: Node[], name: string): Node[] {
  return parents
    .flatMap((parent) => members(parent, 'attribute', name))
    .flatMap((attribute) => attribute.namedChildren.filter(({ type }) => type === 'expression'));
}

/** Null unless it is a plain string. */
export function literalOf({ text }: Node): string | null {
  if (/[$%]\{/.test(text)) return null;
  try {
    // HCL's escapes are JSON's.
    const value: unknown = JSON.parse(text);
    return typeof value === 'string' ? value : null;
  } catch {
    return null;
  }
}
