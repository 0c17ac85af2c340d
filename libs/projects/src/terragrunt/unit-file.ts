import type { Node } from 'web-tree-sitter';
import { configReader } from '../config-reader.js';
import { blocks, expressions, parseHcl } from '../hcl-syntax.js';
import { type Expression, expressionOf } from './expression.js';

/** What one of Terragrunt's files says of other files, before anything is evaluated. */
export interface UnitFile {
  readable: boolean;
  locals: Map<string, Expression>;
  /** The name of a block without a label is empty. */
  includes: { name: string; path: Expression }[];
  source: Expression | null;
  /** Each gives a path or a list of paths. */
  dependencies: { paths: Expression; enabled: Expression | null }[];
  varFiles: Expression[];
  /** The first arguments of `read_terragrunt_config`, wherever it is called. */
  configs: Expression[];
  /** The same for the functions that read any other file. */
  reads: Expression[];
  /** The words of hooks and `run_cmd`, some of which may be scripts. */
  commands: Expression[];
}

const READERS =
  /^(?:file(?:exists|md5|sha\d+|base64(?:sha\d+)?)?|templatefile|sops_decrypt_file|read_tfvars_file|mark_as_read)$/;

const UNREADABLE: UnitFile = {
  readable: false,
  locals: new Map(),
  includes: [],
  source: null,
  dependencies: [],
  varFiles: [],
  configs: [],
  reads: [],
  commands: [],
};

const all = (parents: Node[], name: string) =>
  expressions(parents, name).map((node) => expressionOf(node));

function localsOf(root: Node): Map<string, Expression> {
  const attributes = blocks([root], 'locals')
    .flatMap((block) => block.namedChildren.filter(({ type }) => type === 'body'))
    .flatMap((body) => body.namedChildren.filter(({ type }) => type === 'attribute'));
  return new Map(
    attributes.map(({ namedChildren: [name, ...rest] }) => [
      name?.text ?? '',
      expressionOf(rest.find(({ type }) => type === 'expression')),
    ]),
  );
}

function labelOf({ namedChildren: [, label] }: Node): string {
  const isLabel = label?.type === 'string_lit' || label?.type === 'identifier';
  return isLabel ? label.text.replaceAll('"', '') : '';
}

function describe(root: Node): UnitFile {
  const settings = blocks([root], 'terraform');
  const extra = blocks(settings, 'extra_arguments');
  const hooks = ['before_hook', 'after_hook', 'error_hook'].flatMap((name) =>
    blocks(settings, name),
  );
  const calls = root.descendantsOfType('function_call');
  const argumentsOf = (names: RegExp) =>
    calls
      .filter((call) => names.test(call.firstNamedChild?.text ?? ''))
      .map((call) => expressionOf(call))
      .map((call): Expression[] => (call.is === 'call' ? call.args : [call]));
  const firstArguments = (names: RegExp) => argumentsOf(names).flatMap((args) => args.slice(0, 1));
  return {
    readable: true,
    locals: localsOf(root),
    includes: blocks([root], 'include').flatMap((block) =>
      all([block], 'path').map((path) => ({ name: labelOf(block), path })),
    ),
    source: all(settings, 'source')[0] ?? null,
    dependencies: [
      ...blocks([root], 'dependency').flatMap((block) => {
        const [enabled = null] = all([block], 'enabled');
        return all([block], 'config_path').map((paths) => ({ paths, enabled }));
      }),
      ...all(blocks([root], 'dependencies'), 'paths').map((paths) => ({ paths, enabled: null })),
    ],
    varFiles: [...all(extra, 'required_var_files'), ...all(extra, 'optional_var_files')],
    configs: firstArguments(/^read_terragrunt_config$/),
    reads: [...firstArguments(READERS), ...firstArguments(/^fileset$/)],
    commands: [
      ...all(hooks, 'execute'),
      ...all(extra, 'arguments'),
      ...argumentsOf(/^run_cmd$/).flat(),
    ],
  };
}

export const readUnitFiles = configReader({
  hcl: async (text) => (await parseHcl(text, describe)) ?? UNREADABLE,
  json: () => UNREADABLE,
  missing: UNREADABLE,
});
