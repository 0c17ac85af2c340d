import { sha256 } from '#core/digest';
import { PROGRAM_SOURCES } from '#core/source-changes';
import { configReader } from '../config-reader.js';
import { parseHcl } from '../hcl-syntax.js';
import { type Block, hclBlock, jsonBlock } from './block.js';

/** What a review of the source needs to know of one file. What the file leaves unsaid is absent. */
export interface Declarations {
  /** Resources, data sources that run a program, and `removed` blocks, which can have provisioners too. */
  resources: { address: string; guarded?: boolean; code?: Code[] }[];
  modules: { name: string; source?: string; version?: string }[];
  providers: { name: string; source?: string; version?: string }[];
  moves: { from: string; to: string }[];
  /** The `provider` blocks of a lock file. */
  locked: { source: string; version: string }[];
  /** Of a file that does not parse, and that may hold code. */
  unparsedDigest?: string;
}

export interface Code {
  what: string;
  digest: string;
}

const NOTHING: Declarations = { resources: [], modules: [], providers: [], moves: [], locked: [] };

export const readDeclarations = configReader<Declarations>({
  hcl: async (text) =>
    (await parseHcl(text, (root) => declaredIn(hclBlock(root)))) ?? unparsed(text),
  json: (text) => {
    try {
      return declaredIn(jsonBlock(JSON.parse(text)));
    } catch {
      return unparsed(text);
    }
  },
  missing: NOTHING,
});

function unparsed(text: string): Declarations {
  return /provisioner|external|local_command/.test(text)
    ? { ...NOTHING, unparsedDigest: sha256(text) }
    : NOTHING;
}

function declaredIn(file: Block): Declarations {
  const programs = [file, ...file.blocks('check', 1)]
    .flatMap((parent) => parent.blocks('data', 2))
    .filter(({ labels }) => PROGRAM_SOURCES.has(labels[0] ?? ''));
  return {
    resources: [
      ...file.blocks('resource', 2).map((block) => resourceOf(block.labels.join('.'), block)),
      ...file
        .blocks('removed')
        .filter((block) => block.blocks('provisioner', 1).length > 0)
        .map((block) => resourceOf(addressAt(block, 'from'), block)),
      ...programs.map((block) => ({
        address: `data.${block.labels.join('.')}`,
        code: [{ what: `${block.labels[0]} data source`, digest: block.digest() }],
      })),
    ],
    modules: file.blocks('module', 1).map((block) => ({
      name: block.labels.join('.'),
      ...defined({ source: block.text('source'), version: block.text('version') }),
    })),
    providers: file
      .blocks('terraform')
      .flatMap((block) => block.blocks('required_providers'))
      .flatMap((block) => block.entries())
      .map(([name, value]) =>
        typeof value === 'string'
          ? { name, version: value }
          : { name, source: value['source'], version: value['version'] },
      ),
    moves: file
      .blocks('moved')
      .map((block) => ({ from: addressAt(block, 'from'), to: addressAt(block, 'to') })),
    locked: file.blocks('provider', 1).flatMap((block) => {
      const version = block.text('version');
      return version === undefined ? [] : { source: block.labels.join(), version };
    }),
  };
}

function resourceOf(address: string, block: Block): Declarations['resources'][number] {
  const [guard] = block.blocks('lifecycle').flatMap((one) => one.text('prevent_destroy') ?? []);
  const code = block
    .blocks('provisioner', 1)
    .map((one) => ({ what: `${one.labels.join()} provisioner`, digest: one.digest() }));
  return {
    address,
    ...(guard !== undefined && { guarded: guard === 'true' }),
    ...(code.length > 0 && { code }),
  };
}

/** Without keys. */
function addressAt(block: Block, attribute: string): string {
  return (block.text(attribute) ?? '').replaceAll(/\[(?:"(?:[^"\\]|\\.)*"|[^[\]"]*)\]|\s/g, '');
}

function defined(values: Record<string, string | undefined>) {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}
