import type { Node } from 'web-tree-sitter';
import { type ConfigFile, isLocalSource, salvage } from './config-file.js';
import { blocks, expressions, literalOf, parseHcl } from './hcl-syntax.js';

function literals(parents: Node[], name: string): string[] {
  return expressions(parents, name).flatMap((expression) => literalOf(expression) ?? []);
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
  return (await parseHcl(text, describe)) ?? salvage(text);
}
