import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { openApiDocument } from '#api/openapi';
import { apiOf, configKeysOf, flagsOf, SURFACE_DIR } from './surface.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const recorded = (name: string) => readFileSync(join(SURFACE_DIR, name), 'utf8');
const linesOf = (name: string) => recorded(name).trimEnd().split('\n');

function missing(wanted: string[], offered: string[]): string[] {
  const present = new Set(offered);
  return wanted.filter((line) => !present.has(line));
}

function breaksOf(released, today) {
  const [before, now] = [apiOf(released), apiOf(today)];
  const routes = new Set(before.offers);
  const isReleased = (line: string) => routes.has(line.split(' ', 2).join(' '));
  return [
    ...missing(before.offers, now.offers),
    ...missing(now.demands.filter(isReleased), before.demands),
  ];
}

it('offers every command and flag that was released', async () => {
  const released = linesOf('flags.txt');

  expect(released).toContain('planlock server --repo-allowlist');
  expect(released).toContain('planlock audit verify --key');
  expect(missing(released, await flagsOf(ROOT))).toEqual([]);
});

it('takes every configuration key and value that was released', () => {
  const released = linesOf('config-keys.txt');

  expect(released).toContain('repos.yaml .repos[].rules[].approvals.count');
  expect(missing(released, configKeysOf(ROOT))).toEqual([]);
});

it('serves every route and field that was released, and asks for nothing more', () => {
  expect(breaksOf(JSON.parse(recorded('openapi.json')), openApiDocument())).toEqual([]);
});

it('notices a field that is gone or may be, and a parameter that is now required', () => {
  const today = JSON.parse(recorded('openapi.json'));
  const { Plan } = today.components.schemas;
  delete Plan.properties.id;
  Plan.required = Plan.required.filter((key) => key !== 'status');
  today.paths['/plans'].get.parameters.push({ name: 'colour', required: true });

  expect(breaksOf(JSON.parse(recorded('openapi.json')), today)).toEqual([
    'GET /plans/{id} 200.status is there',
    'GET /plans/{id} 200.id',
    'GET /plans/{id} 200.id: string',
    'GET /plans ?colour',
  ]);
});
