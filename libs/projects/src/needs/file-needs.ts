import type { Node } from 'web-tree-sitter';
import { blocks, expressions, literalOf, parseHcl } from '../hcl-syntax.js';
import { entriesOf, stringsOf, valuesOf } from '../json-syntax.js';

/** What one configuration file needs from outside. */
export interface FileNeeds {
  requiredVersions: string[];
  providers: { name: string; source: string | null; version: string }[];
  /** The local names of the providers that its blocks use, with a `provider` block's constraint. */
  uses: { name: string; version: string }[];
  /** A source that is not a plain string is null. */
  modules: (string | null)[];
  isReadable: boolean;
}

export const UNKNOWN_NEEDS: FileNeeds = {
  requiredVersions: [],
  providers: [],
  uses: [],
  modules: [],
  isReadable: false,
};

const RESOURCE_BLOCKS = ['resource', 'data', 'ephemeral'];

const providerOf = (type: string, chosen: string | undefined) => ({
  name: (chosen === undefined ? /^[^_]*/.exec(type) : /[\w-]+/.exec(chosen))?.[0] ?? '',
  version: '',
});

function firstLabel(block: Node): string {
  return block.namedChildren[1]?.text.replaceAll('"', '') ?? '';
}

function stringOf(block: Node, name: string): string | null {
  const [expression] = expressions([block], name);
  return expression ? literalOf(expression) : null;
}

function hclProviders(block: Node): FileNeeds['providers'] {
  return block.descendantsOfType('attribute').map((attribute) => {
    const members = attribute.descendantsOfType('object_elem');
    const member = (key: string) => {
      const found = members.find((one) => one.firstNamedChild?.text.replaceAll('"', '') === key);
      return found?.lastNamedChild ? literalOf(found.lastNamedChild) : null;
    };
    const shorthand = attribute.lastNamedChild && literalOf(attribute.lastNamedChild);
    return {
      name: attribute.firstNamedChild?.text ?? '',
      source: member('source'),
      version: member('version') ?? shorthand ?? '',
    };
  });
}

function describeHcl(root: Node): FileNeeds {
  const settings = blocks([root], 'terraform');
  return {
    requiredVersions: expressions(settings, 'required_version').flatMap((e) => literalOf(e) ?? []),
    providers: blocks(settings, 'required_providers').flatMap(hclProviders),
    uses: [
      ...blocks([root], 'provider').map((block) => ({
        name: firstLabel(block),
        version: stringOf(block, 'version') ?? '',
      })),
      ...RESOURCE_BLOCKS.flatMap((kind) => blocks([root], kind)).map((block) =>
        providerOf(firstLabel(block), expressions([block], 'provider')[0]?.text),
      ),
    ],
    modules: expressions(blocks([root], 'module'), 'source').map(literalOf),
    isReadable: true,
  };
}

export async function readHclNeeds(text: string): Promise<FileNeeds> {
  return (await parseHcl(text, describeHcl)) ?? UNKNOWN_NEEDS;
}

export function readJsonNeeds(text: string): FileNeeds {
  let root: unknown[];
  try {
    root = [JSON.parse(text)];
  } catch {
    return UNKNOWN_NEEDS;
  }
  const settings = valuesOf(root, 'terraform');
  const resources = entriesOf(RESOURCE_BLOCKS.flatMap((kind) => valuesOf(root, kind)));
  return {
    requiredVersions: stringsOf(settings, 'required_version'),
    providers: entriesOf(valuesOf(settings, 'required_providers')).map(([name, value]) => ({
      name,
      source: stringsOf([value], 'source')[0] ?? null,
      version: typeof value === 'string' ? value : (stringsOf([value], 'version')[0] ?? ''),
    })),
    uses: [
      ...entriesOf(valuesOf(root, 'provider')).map(([name, body]) => ({
        name,
        version: stringsOf([body], 'version')[0] ?? '',
      })),
      ...resources.flatMap(([type, named]) =>
        valuesOf([named]).map((body) => providerOf(type, stringsOf([body], 'provider')[0])),
      ),
    ],
    modules: stringsOf(valuesOf(valuesOf(root, 'module')), 'source').map((source) =>
      source.includes('${') ? null : source,
    ),
    isReadable: true,
  };
}
