/** What only running Terragrunt could tell. If it is a string, it begins with `prefix`. */
export class Unknown {
  constructor(readonly prefix = '') {}
}

/** A map, whose members are evaluated only when asked for. */
export type Members = (key: string) => Value | undefined;

export type Value = string | number | boolean | Value[] | Members | Unknown;

export const UNKNOWN = new Unknown();

const MAX_LENGTH = 4096;

export function joinText(parts: Value[]): string | Unknown {
  let text = '';
  for (const part of parts) {
    if (part instanceof Unknown) return new Unknown((text + part.prefix).slice(0, MAX_LENGTH));
    if (typeof part === 'object' || typeof part === 'function') return new Unknown(text);
    text += String(part);
    if (text.length > MAX_LENGTH) return UNKNOWN;
  }
  return text;
}

export function memberOf(value: Value, key: Value): Value {
  if (Array.isArray(value)) return (typeof key === 'number' ? value[key] : undefined) ?? UNKNOWN;
  return (
    (typeof value === 'function' && typeof key === 'string' ? value(key) : undefined) ?? UNKNOWN
  );
}
