import { blocks, parseHcl } from './hcl-syntax.js';

export interface BackendBlock {
  type: string;
  /** A file that holds nothing but this block. */
  file: { name: string; text: string };
}

export interface BackendSettings {
  backend: BackendBlock | null;
  encrypts: boolean;
}

/** What one file's `terraform` blocks say of the state. Null if it does not parse. */
export function readBackendSettings(name: string, text: string): Promise<BackendSettings | null> {
  const source = text.replace(/^\uFEFF/, '');
  if (name.endsWith('.json')) return Promise.resolve(fromJson(source));
  return parseHcl(source, (root) => {
    const settings = blocks([root], 'terraform');
    const [block] = blocks(settings, 'backend');
    const type = block?.namedChildren[1]?.text.replaceAll('"', '') ?? '';
    return {
      backend: block
        ? { type, file: { name: 'backend.tf', text: `terraform {\n  ${block.text}\n}\n` } }
        : null,
      encrypts: blocks(settings, 'encryption').length > 0,
    };
  });
}

/** In JSON, each level of blocks is an object or a list of objects. */
function entriesOf(value: unknown): [string, unknown][] {
  return [value]
    .flat()
    .flatMap((one) => (typeof one === 'object' && one ? Object.entries(one) : []));
}

function membersOf(value: unknown, key: string): unknown[] {
  return entriesOf(value).flatMap(([name, member]) => (name === key ? member : []));
}

function fromJson(text: string): BackendSettings | null {
  try {
    const settings = membersOf(JSON.parse(text), 'terraform');
    const [entry] = entriesOf(membersOf(settings, 'backend'));
    const alone =
      entry && JSON.stringify({ terraform: { backend: Object.fromEntries([entry]) } }, null, 2);
    return {
      backend:
        entry && alone ? { type: entry[0], file: { name: 'backend.tf.json', text: alone } } : null,
      encrypts: membersOf(settings, 'encryption').length > 0,
    };
  } catch {
    return null;
  }
}
