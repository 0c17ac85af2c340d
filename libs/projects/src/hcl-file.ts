import { createRequire } from 'node:module';
import { Language, type Node, Parser } from 'web-tree-sitter';
import { type ConfigFile, isLocalSource, salvage } from './config-file.js';

const GRAMMAR = '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm';
/** Recovering from errors can take the parser very long. CPU time is fair on a busy machine. */
const MAX_CPU_MICROSECONDS = 3_000_000;
const MAX_LENGTH = 4 * 1024 * 1024;

let language: Promise<Language> | undefined;

async function loadLanguage(): Promise<Language> {
  await Parser.init();
  return Language.load(createRequire(import.meta.url).resolve(GRAMMAR));
}

function members(parent: Node, type: 'block' | 'attribute', name: string): Node[] {
  const body = parent.namedChildren.find((child) => child.type === 'body');
  return (body?.namedChildren ?? []).filter(
    (child) => child.type === type && child.firstNamedChild?.text === name,
  );
}

function blocks(parents: Node[], name: string): Node[] {
  return parents.flatMap((parent) => members(parent, 'block', name));
}

/** The values of the attributes of that name that are plain strings. */
function literals(parents: Node[], name: string): string[] {
  return parents
    .flatMap((parent) => members(parent, 'attribute', name))
    .flatMap((attribute) => {
      const text = attribute.namedChildren.find((child) => child.type === 'expression')?.text ?? '';
      if (/[$%]\{/.test(text)) return [];
      try {
        // HCL's escapes are JSON's.
        const value: unknown = JSON.parse(text);
        return typeof value === 'string' ? [value] : [];
      } catch {
        return [];
      }
    });
}

function describe(root: Node): ConfigFile {
  const settings = blocks([root], 'terraform');
  const cloud = blocks(settings, 'cloud');
  return {
    moduleSources: literals(blocks([root], 'module'), 'source').filter(isLocalSource),
    backend: cloud.length + blocks(settings, 'backend').length > 0 ? 'declared' : 'none',
    cloudWorkspace: literals(blocks(cloud, 'workspaces'), 'name')[0] ?? null,
  };
}

export async function readHclFile(text: string): Promise<ConfigFile> {
  if (text.length > MAX_LENGTH) return salvage(text);
  const grammar = await (language ??= loadLanguage());
  const parser = new Parser().setLanguage(grammar);
  const start = process.cpuUsage();
  const tree = parser.parse(text, null, {
    progressCallback: () => process.cpuUsage(start).user > MAX_CPU_MICROSECONDS,
  });
  try {
    return tree === null || tree.rootNode.hasError ? salvage(text) : describe(tree.rootNode);
  } finally {
    tree?.delete();
    parser.delete();
  }
}
