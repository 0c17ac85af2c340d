import { isTree, parseJson } from '#core/json';
import { passwordsInUrls } from './secret-names.js';
import { leavesOf } from './sensitive-values.js';

/** Shorter values occur everywhere: blanking them would ruin the text and give them away. */
export const MIN_SECRET_LENGTH = 4;
/** From this length on, a match is unlikely to be chance. */
export const DISTINCTIVE_LENGTH = 8;

const COMMON_VALUE = /^(?:true|false|null|none|\d{1,5})$/i;

/** The ways in which engines, providers and scripts commonly print a value. */
export function formsOf(secret: string): string[] {
  const trimmed = secret.trim();
  if (trimmed.length < MIN_SECRET_LENGTH || COMMON_VALUE.test(trimmed)) return [];
  const wholes = [trimmed, ...passwordsInUrls(secret)];
  const parts = partsOf(trimmed).filter((part) => part.length >= DISTINCTIVE_LENGTH);
  return [
    ...[...wholes, ...parts].flatMap(escapedForms),
    ...[...new Set([secret, ...wholes])].flatMap(base64Forms),
  ];
}

/** A diff puts marks between the lines of a text, and prints a JSON string member by member. */
function partsOf(secret: string): string[] {
  const document = /^[[{]/.test(secret) ? parseJson(secret) : undefined;
  const texts = isTree(document) ? leavesOf(document) : [secret];
  return texts.flatMap((text) => text.split('\n')).map((line) => line.trim());
}

function escapedForms(value: string): string[] {
  const json = quoted(value);
  const goJson = json.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
  const hcl = json.replace(/([$%])\{/g, '$1$1{');
  const url = encodeURIComponent(Buffer.from(value).toString());
  return [value, json, goJson, hcl, quoted(json), quoted(goJson), url, url.replaceAll('%20', '+')];
}

function quoted(value: string): string {
  return JSON.stringify(value).slice(1, -1);
}

/** Inside a longer text such as `user:password`, a value has one of three encodings. */
function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const embedded = [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
    const ownBits = { from: offset * 8, to: (offset + bytes.length) * 8 };
    return encoded.slice(Math.ceil(ownBits.from / 6), Math.floor(ownBits.to / 6));
  });
  const forms = [bytes.toString('base64'), ...embedded].filter(
    (form) => form.length >= DISTINCTIVE_LENGTH,
  );
  return forms.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}
