import { INSTANCE_KEY } from '#core/instance-key';
import { entriesOf, isTree, memberOf } from '#core/json';
import type { PlanJson } from './plan-json.js';

const EVERY_KEY = new RegExp(INSTANCE_KEY, 'g');
const LAST_KEY = new RegExp(`${INSTANCE_KEY}$`);
const NAME = String.raw`[^.[]+`;
const RESOURCE = new RegExp(
  String.raw`^((?:data\.)?${NAME}\.${NAME})(${INSTANCE_KEY})?(?:\.(${NAME}))?`,
);

/** The address of an instance's block in the configuration. */
export function blockOf(address: string): string {
  return address.replace(EVERY_KEY, '');
}

/** With its brackets; empty if it has none. */
export function keyOf(address: string): string {
  return LAST_KEY.exec(address)?.[0] ?? '';
}

/** `target` is a block, or a way to one: a module's variable, output or call, or a `for_each`. */
export interface Reference {
  target: string;
  key?: string;
  attribute?: string;
}

/** The plan JSON does not say what local values hold, so all references to them end here. */
export const SOME_LOCAL = 'local';

/** What refers to what in a plan's configuration. Not redacted. */
export class Configuration {
  /** Where each variable, output, module call and `for_each` leads. */
  readonly passages = new Map<string, Reference[]>();
  private readonly blocks = new Map<string, { scope: string; json: unknown }>();

  constructor(plan: PlanJson) {
    this.readModule(plan.configuration.root_module, '');
  }

  /** Undefined for a block that is not in the configuration. */
  dependenciesOf(block: string): Reference[] | undefined {
    const { scope, json } = this.blocks.get(block) ?? {};
    if (scope === undefined) return undefined;
    return [
      ...resolve(memberOf(json, 'expressions'), scope, block),
      ...ordering(json, scope, block),
    ];
  }

  /** Those of the argument that sets the value at `path`; undefined if none does. */
  referencesAt(block: string, path: readonly string[]): Reference[] | undefined {
    const { scope = '', json } = this.blocks.get(block) ?? {};
    // The order of nested blocks is not that of their values, so all of one name are looked at.
    const expressions = path.reduce(
      (level, name) =>
        level.flatMap((one) => (isExpression(one) ? [one] : (memberOf(one, name) ?? []))),
      [memberOf(json, 'expressions')],
    );
    return expressions.length > 0 ? resolve(expressions, scope, block) : undefined;
  }

  /** `scope` is empty or ends in a dot. */
  private readModule(module: unknown, scope: string): void {
    const contents: Reference[] = [];
    for (const json of listOf(memberOf(module, 'resources'))) {
      const block = scope + String(memberOf(json, 'address'));
      this.blocks.set(block, { scope, json });
      this.passages.set(`${block}:each`, resolve(memberOf(json, 'for_each_expression'), scope, ''));
      contents.push({ target: block });
    }
    const outputs = entriesOf(memberOf(module, 'outputs')).map(([name, output]) => {
      const target = `${scope}:output.${name}`;
      this.passages.set(target, resolve(memberOf(output, 'expression'), scope, ''));
      return { target };
    });
    for (const [name, call] of entriesOf(memberOf(module, 'module_calls'))) {
      const inner = `${scope}module.${name}.`;
      this.passages.set(`${inner}:each`, resolve(memberOf(call, 'for_each_expression'), scope, ''));
      this.passages.set(`${inner}:call`, ordering(call, scope, inner));
      for (const [variable, expression] of entriesOf(memberOf(call, 'expressions'))) {
        this.passages.set(`${inner}:var.${variable}`, resolve(expression, scope, inner));
      }
      this.readModule(memberOf(call, 'module'), inner);
      contents.push({ target: `${inner}:contents` });
    }
    this.passages.set(`${scope}:outputs`, outputs);
    this.passages.set(`${scope}:contents`, contents);
  }
}

/** What a resource or a module call waits for, apart from its arguments. */
function ordering(json: unknown, scope: string, owner: string): Reference[] {
  const named = listOf(memberOf(json, 'depends_on')).map((text) => {
    const target = scope + blockOf(String(text));
    return {
      target: /^module\.[^.]+$/.test(blockOf(String(text))) ? `${target}.:contents` : target,
    };
  });
  return [
    ...named,
    ...resolve(memberOf(json, 'count_expression'), scope, owner),
    { target: `${owner}:each` },
    { target: `${scope}:call` },
  ];
}

function resolve(expressions: unknown, scope: string, owner: string): Reference[] {
  return referencesIn(expressions).flatMap((text): Reference | [] => {
    const [first, second, third] = blockOf(text).split('.');
    if (first === 'var') return { target: `${scope}:var.${second}` };
    if (first === 'each') return { target: `${owner}:each` };
    if (first === 'local') return { target: SOME_LOCAL };
    if (first === 'module') {
      return { target: `${scope}module.${second}.${third ? `:output.${third}` : ':outputs'}` };
    }
    const [, block, key, attribute] = RESOURCE.exec(text) ?? [];
    return block === undefined ? [] : { target: scope + block, key, attribute };
  });
}

function referencesIn(json: unknown): string[] {
  if (!isExpression(json)) return isTree(json) ? Object.values(json).flatMap(referencesIn) : [];
  // The engines follow `a.b[0].id` with `a.b[0]` and `a.b`, which the author did not write.
  return listOf(memberOf(json, 'references'))
    .map(String)
    .filter(
      (text, index, all) => !['.', '['].some((next) => all[index - 1]?.startsWith(text + next)),
    );
}

function isExpression(json: unknown): boolean {
  const [first] = listOf(memberOf(json, 'references'));
  return typeof first === 'string' || memberOf(json, 'constant_value') !== undefined;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
