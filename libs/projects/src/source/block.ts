import type { Node } from 'web-tree-sitter';
import { digestOf } from '#core/digest';
import { blocks, expressions, literalOf } from '../hcl-syntax.js';
import { entriesOf, valuesOf } from '../json-syntax.js';

/** A block of configuration, whichever of the two syntaxes it is written in. */
export interface Block {
  labels: string[];
  /** The JSON syntax cannot be read without knowing how many labels a type has. */
  blocks(type: string, labelCount?: number): Block[];
  /** The value of a string; any other expression as written. */
  text(attribute: string): string | undefined;
  /** The attributes, with the members of those that are objects. */
  entries(): [name: string, value: string | Record<string, string>][];
  /** Comments and layout do not change it. */
  digest(): string;
}

const WHOLE_TOKENS = new Set(['string_lit', 'quoted_template', 'heredoc_template']);

const childrenOf = (node: Node | null | undefined, type: string) =>
  node?.namedChildren.filter((child) => child.type === type) ?? [];
const textOf = (node: Node) => literalOf(node) ?? node.text;

export function hclBlock(node: Node): Block {
  return {
    labels: node.namedChildren
      .filter(({ type }) => type === 'identifier' || type === 'string_lit')
      .slice(1)
      .map(textOf),
    blocks: (type) => blocks([node], type).map(hclBlock),
    text: (attribute) => expressions([node], attribute).map(textOf)[0],
    entries: () =>
      childrenOf(childrenOf(node, 'body')[0], 'attribute').flatMap((attribute) =>
        childrenOf(attribute, 'expression').map((value): ReturnType<Block['entries']>[number] => {
          const [object] = childrenOf(value.firstNamedChild, 'object');
          const members = childrenOf(object, 'object_elem').map((member) =>
            childrenOf(member, 'expression').map(textOf),
          );
          const name = attribute.firstNamedChild?.text ?? '';
          return [name, object ? Object.fromEntries(members) : textOf(value)];
        }),
      ),
    digest: () => digestOf(tokensOf(node)),
  };
}

function tokensOf(root: Node): string[] {
  const tokens: string[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === 'comment' || node.type === ',') continue;
    if (node.childCount === 0 || WHOLE_TOKENS.has(node.type)) tokens.push(node.text);
    else for (const child of node.children) pending.push(child);
  }
  return tokens;
}

const jsonText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

export function jsonBlock(json: unknown, labels: string[] = []): Block {
  return {
    labels,
    blocks: (type, labelCount = 0) =>
      valuesOf([json], type).flatMap((one) => labelled(one, labelCount, [])),
    text: (attribute) => valuesOf([json], attribute).map(jsonText)[0],
    entries: () =>
      entriesOf([json]).map(([name, value]) => [
        name,
        typeof value === 'string'
          ? value
          : Object.fromEntries(entriesOf([value]).map(([key, one]) => [key, jsonText(one)])),
      ]),
    digest: () => digestOf(Object.fromEntries(entriesOf([json]))),
  };
}

function labelled(json: unknown, count: number, labels: string[]): Block[] {
  if (labels.length === count) return [json].flat().map((body) => jsonBlock(body, labels));
  return entriesOf([json]).flatMap(([label, inner]) => labelled(inner, count, [...labels, label]));
}
