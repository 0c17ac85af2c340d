import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

// What programs are written against, as lines. A later release may add lines, and lose none.

export const SURFACE_DIR = fileURLToPath(new URL('surface', import.meta.url));

/** Each command, and each flag that its help lists, of the build in `root`. */
export async function flagsOf(root: string, command: string[] = []): Promise<string[]> {
  const args = [join(root, 'bin/planlock.js'), ...command, '--help'];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  const [own, list = ''] = stdout.split('\nCommands:\n');
  const name = ['planlock', ...command].join(' ');
  const flags = [...own.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => flag);
  const lines = [name, ...flags.map((flag) => `${name} ${flag}`)];
  for (const [, sub] of list.matchAll(/^ {2}([a-z][\w-]*)/gm)) {
    if (sub !== 'help') lines.push(...(await flagsOf(root, [...command, sub])));
  }
  return lines;
}

/** Each key of the two configuration files, and each value of those that have a fixed set. */
export function configKeysOf(root: string): string[] {
  const read = (file: string) => JSON.parse(readFileSync(join(root, 'schemas', file), 'utf8'));
  return ['repos', 'atlantis'].flatMap((name) => {
    const file = `${name}.schema.json`;
    const facts = factsOf({ $ref: `${file}#` }, { at: `${name}.yaml `, file, read, seen: [] });
    return [...new Set(facts.filter(({ kind }) => kind === 'offers').map(({ line }) => line))];
  });
}

/** `demands` are what a request must have, of which a later release may not add any. */
export function apiOf(document): { offers: string[]; demands: string[] } {
  const facts: Fact[] = [];
  const walk = (schema, at: string) =>
    factsOf(schema, { at, file: '', read: () => document, seen: [] });
  for (const [path, methods] of Object.entries<any>(document.paths)) {
    for (const [method, { parameters = [], requestBody, responses }] of Object.entries<any>(
      methods,
    )) {
      const route = `${method.toUpperCase()} ${path}`;
      facts.push({ kind: 'offers', line: route });
      for (const { name, required, schema } of parameters) {
        facts.push(...walk(schema, `${route} ?${name}`));
        if (required) facts.push({ kind: 'demands', line: `${route} ?${name}` });
      }
      for (const { schema } of Object.values<any>(requestBody?.content ?? {})) {
        facts.push(...walk(schema, `${route} body`));
      }
      for (const [status, { content = {} }] of Object.entries<any>(responses)) {
        const replies = Object.values<any>(content).flatMap(({ schema }) =>
          walk(schema, `${route} ${status}`),
        );
        // A field that was always in a reply has to stay so.
        facts.push(...replies.map(({ line }) => ({ kind: 'offers' as const, line })));
      }
    }
  }
  const linesOf = (kind: Fact['kind']) => [
    ...new Set(facts.filter((fact) => fact.kind === kind).map(({ line }) => line)),
  ];
  return { offers: linesOf('offers'), demands: linesOf('demands') };
}

interface Fact {
  kind: 'offers' | 'demands';
  line: string;
}

interface Place {
  at: string;
  file: string;
  read: (file: string) => any;
  seen: string[];
}

function factsOf(schema, place: Place): Fact[] {
  if (typeof schema !== 'object' || schema === null) return [];
  if (schema.$ref) return factsBehind(schema.$ref, place);
  const { at } = place;
  const below = (child, step: string) => factsOf(child, { ...place, at: at + step });
  const offers = (line: string): Fact => ({ kind: 'offers', line });
  const values = schema.enum ?? ('const' in schema ? [schema.const] : []);
  // A wider set of values, such as a boolean for `false`, takes the place of a constant.
  const booleans = [schema.type].flat().includes('boolean') ? [true, false] : [];
  return [
    ...[schema.type ?? []].flat().map((type) => offers(`${at}: ${type}`)),
    ...[...values, ...booleans].map((value) => offers(`${at} = ${JSON.stringify(value)}`)),
    ...(schema.required ?? []).map((key) => ({ kind: 'demands', line: `${at}.${key} is there` })),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, child]) => [
      offers(`${at}.${key}`),
      ...below(child, `.${key}`),
    ]),
    ...below(schema.additionalProperties, '.*'),
    ...below(schema.items, '[]'),
    ...['allOf', 'anyOf', 'oneOf'].flatMap((key) =>
      (schema[key] ?? []).flatMap((one) => below(one, '')),
    ),
  ];
}

function factsBehind(reference: string, place: Place): Fact[] {
  const [named, pointer] = reference.split('#');
  const file = named || place.file;
  const id = `${file}#${pointer}`;
  if (place.seen.includes(id)) return [];
  const steps = pointer.split('/').slice(1);
  const target = steps.reduce((node, step) => node[step], place.read(file));
  return factsOf(target, { ...place, file, seen: [...place.seen, id] });
}
