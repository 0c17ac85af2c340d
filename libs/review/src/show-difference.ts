import { head } from '#core/cut-text';
import { isTree, memberOf } from '#core/json';
import type { AttributeChange, ShownValue } from '#core/plan-review';
import type { Difference } from './differences.js';
import { hasMark, keysOf, narrow } from './masks.js';
import type { Redactor } from './redactor.js';

const MAX_PATH_LENGTH = 500;
const IDENTIFIER = /^[\p{L}_][\p{L}\p{N}_-]*$/u;
const REFORMATTED: ShownValue = {
  kind: 'known',
  text: '(the same JSON: only whitespace or key order changes)',
};

/** Masks, then redacts, then cuts: the start of a secret would not be recognised. */
export function showDifference(
  { path, before, after, unknown, sensitive, forcing, onlyReformatted }: Difference,
  redactor: Redactor,
  maxLength: number,
): AttributeChange {
  const show = (value: unknown, unknownMask: unknown): ShownValue => {
    if (unknownMask === true) return { kind: 'unknown' };
    if (value === null || value === undefined) return { kind: 'absent' };
    if (sensitive === true) return { kind: 'sensitive' };
    const text =
      typeof value === 'string'
        ? stringText(redactor.redact(value))
        : valueText(value, { sensitive, unknown: unknownMask }, redactor);
    return { kind: 'known', text: cut(redactor.redact(text), maxLength) };
  };
  return {
    path: cut(pathText(path, redactor), MAX_PATH_LENGTH),
    before: show(before, false),
    after: onlyReformatted ? REFORMATTED : show(after, unknown),
    forcesReplacement: hasMark(forcing),
  };
}

export function cut(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const kept = head(text, maxLength);
  return `${kept}… (${text.length - kept.length} more characters)`;
}

function pathText(path: Difference['path'], redactor: Redactor): string {
  const steps = path.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    const key = redactor.redact(step);
    return IDENTIFIER.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  });
  return redactor.redact(steps.join('').replace(/^\./, ''));
}

function stringText(text: string): string {
  const lines = text.replace(/\n$/, '');
  return lines.includes('\n') ? `<<-EOT\n${lines}\nEOT` : JSON.stringify(text);
}

function valueText(
  value: unknown,
  { sensitive, unknown }: Pick<Difference, 'sensitive' | 'unknown'>,
  redactor: Redactor,
): string {
  if (unknown === true) return '(known after apply)';
  if (sensitive === true) return '(sensitive value)';
  if (typeof value === 'string') return JSON.stringify(redactor.redact(value));
  if (!isTree(value)) return JSON.stringify(value ?? null);
  const members = keysOf(value, unknown).map((key) => {
    const masks = { sensitive: narrow(sensitive, key), unknown: narrow(unknown, key) };
    const text = valueText(memberOf(value, key), masks, redactor);
    if (Array.isArray(value)) return text;
    const name = redactor.redact(key);
    return `${IDENTIFIER.test(name) ? name : JSON.stringify(name)} = ${text}`;
  });
  if (Array.isArray(value)) return `[${members.join(', ')}]`;
  return members.length === 0 ? '{}' : `{ ${members.join(', ')} }`;
}
