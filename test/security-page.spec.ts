import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const PAGE = new URL('../docs/security.md', import.meta.url);
const links = Array.from(
  readFileSync(PAGE, 'utf8').matchAll(/\[([^\]]+)\]\(([^)#]+)[^)]*\)/g),
  ([, text, path]) => ({ text, path, file: new URL(path, PAGE) }),
);

/** The first argument of a call that takes a function or options next, as `it` and `it.each()` do. */
const TITLE = /(?:\bit(?:\.concurrent)?|\))\(\s*(['"])((?:(?!\1).)+)\1,\s*(?:async\b|[({])/g;
const titlesIn = (file) => Array.from(readFileSync(file, 'utf8').matchAll(TITLE), (one) => one[2]);

it('links only to files that exist', () => {
  expect(links.filter(({ file }) => !existsSync(file)).map(({ path }) => path)).toEqual([]);
});

it('cites each test by the name that it has', () => {
  const cited = links.filter(({ path }) => path.endsWith('.spec.ts'));
  const unknown = cited.filter(({ text, file }) => !titlesIn(file).includes(text));

  expect(cited).not.toEqual([]);
  expect(unknown.map(({ text, path }) => `${path}: ${text}`)).toEqual([]);
});
