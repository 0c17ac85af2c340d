import type { Node } from 'web-tree-sitter';

/** As much of HCL as leads to paths. Plain data, so that it outlives the parser's tree. */
export type Expression =
  | { is: 'literal'; value: string | number | boolean }
  | { is: 'name'; name: string }
  | { is: 'member'; of: Expression; key: Expression }
  | { is: 'call'; name: string; args: Expression[] }
  | { is: 'template' | 'list'; items: Expression[] }
  | { is: 'map'; entries: [Expression, Expression][] }
  | { is: 'choice'; test: Expression; yes: Expression; no: Expression }
  | { is: 'other' };

const OTHER: Expression = { is: 'other' };
const MAX_DEPTH = 100;
const MAX_TEXT = 4096;

const literal = (value: string | number | boolean): Expression => ({ is: 'literal', value });
const operands = (node?: Node | null) =>
  node?.namedChildren.filter(({ type }) => type === 'expression') ?? [];

export function expressionOf(node: Node | null | undefined, depth = 0): Expression {
  if (!node || depth > MAX_DEPTH) return OTHER;
  const inner = (child: Node | null | undefined) => expressionOf(child, depth + 1);
  switch (node.type) {
    case 'expression': {
      const [first, ...steps] = node.namedChildren.filter(({ type }) => type !== 'comment');
      if (steps.length > MAX_DEPTH) return OTHER;
      return steps.reduce<Expression>(
        (of, step) => ({ is: 'member', of, key: keyOf(step, depth + 1) }),
        inner(first),
      );
    }
    case 'literal_value':
    case 'collection_value':
    case 'template_expr':
      return inner(node.firstNamedChild);
    case 'string_lit':
    case 'quoted_template':
      return templateOf(node, depth + 1);
    case 'bool_lit':
      return literal(node.text === 'true');
    case 'numeric_lit':
      return literal(Number(node.text));
    case 'variable_expr':
      return { is: 'name', name: node.text };
    case 'function_call': {
      const args = node.namedChildren.find(({ type }) => type === 'function_arguments');
      if (args?.namedChildren.some(({ type }) => type === 'ellipsis')) return OTHER;
      return {
        is: 'call',
        name: node.firstNamedChild?.text ?? '',
        args: operands(args).map(inner),
      };
    }
    case 'tuple':
      return { is: 'list', items: operands(node).map(inner) };
    case 'object': {
      const pairs = node.namedChildren.filter(({ type }) => type === 'object_elem').map(operands);
      const nameOf = (key?: Node) =>
        key && /^[\w-]+$/.test(key.text) ? literal(key.text) : inner(key);
      return { is: 'map', entries: pairs.map(([key, value]) => [nameOf(key), inner(value)]) };
    }
    case 'conditional': {
      const [test, yes, no] = operands(node);
      return { is: 'choice', test: inner(test), yes: inner(yes), no: inner(no) };
    }
    default:
      return OTHER;
  }
}

function keyOf(step: Node, depth: number): Expression {
  if (step.type === 'get_attr') return literal(step.lastNamedChild?.text ?? '');
  return step.type === 'index' ? expressionOf(operands(step.firstNamedChild)[0], depth) : OTHER;
}

/** Text is cut from between the interpolations, since the grammar's own nodes leave spaces out. */
function templateOf(node: Node, depth: number): Expression {
  const { text, startIndex } = node;
  if (text.length > MAX_TEXT) return OTHER;
  const items: Expression[] = [];
  let from = 1;
  for (const child of node.namedChildren) {
    if (child.type !== 'template_interpolation' && child.type !== 'template_directive') continue;
    items.push(unescaped(text.slice(from, child.startIndex - startIndex)));
    items.push(
      child.type === 'template_directive' ? OTHER : expressionOf(operands(child)[0], depth),
    );
    from = child.endIndex - startIndex;
  }
  return { is: 'template', items: [...items, unescaped(text.slice(from, -1))] };
}

function unescaped(text: string): Expression {
  try {
    return literal(String(JSON.parse(`"${text}"`)).replaceAll(/([$%])\1\{/g, '$1{'));
  } catch {
    return OTHER;
  }
}
