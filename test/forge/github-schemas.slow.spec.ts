import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { validate } from '@octokit/graphql-schema';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createForge } from '#forge/create-forge';
import { createInspector } from '#forge/create-inspector';
import { appManifest, convertManifest } from '#forge/github-app-manifest';
import { STRICT_RULES } from '../support/forge/github/rulesets.js';
import { setUp } from '../support/forge/github/setup.js';
import { startGithubRig } from '../support/forge/index.js';
import { scratchDir } from '../support/scratch-dir.js';

const TYPES = resolve('node_modules/@octokit/openapi-types/types.d.ts');

// The stand-in may leave a field out of a reply. It may not invent one, or change its type.
const PRELUDE = `import type { components, paths } from ${JSON.stringify(TYPES)};
type Some<T> = T extends (infer I)[] ? Some<I>[] : T extends object ? { [K in keyof T]?: Some<T[K]> } : T;
type Json<T> = T extends { content: { 'application/json': infer Body } } ? Body : never;
type Reply<Op extends { responses: {} }> = Some<Json<Op['responses'][keyof Op['responses'] & (200 | 201 | 202)]>>;
type Input<Op extends { requestBody?: {} }> = Json<Op['requestBody']>;
type Query<Op extends { parameters: { query?: {} } }> = Op['parameters']['query'];
`;

const exchanges: any[] = [];
let rig;

/** Makes every request that the adapter has. */
beforeAll(async () => {
  rig = await startGithubRig();
  const app = rig.driver.installApp();
  const given = { id: String(app.id), key: app.pem, slug: null, installationId: null };
  const forge: any = createForge({ ...rig.settings, app: { ...given, moduleRepos: 'all' } });
  const repo = await rig.createRepo();
  const { name } = repo;
  const opened = await repo.openPull({ files: { a: '1' } });
  await rig.createTeam('ops', ['bob']);
  await opened.approve('bob');
  await opened.dismiss(await opened.approve('carol'));
  await repo.protect('main', { contexts: ['ci'] });
  rig.driver.repo(name).rules.set('main', STRICT_RULES);
  const failure = { status_code: 0, redelivery: false, delivered_at: new Date().toISOString() };
  app.deliveries.push({ id: 1n, guid: 'g', event: 'push', installation_id: 7, ...failure });
  app.codes.add('code');
  rig.driver.site.exchanges = exchanges;

  await convertManifest(rig.settings.baseUrl, 'code');
  await forge.app.issueModuleToken(name);
  await forge.app.redeliverMissed(0);
  await inspect(name, { ...given, moduleRepos: null });
  const pull = await forge.getPull(opened.ref);
  await forge.listOpenPulls(name);
  await forge.getHistory(pull);
  await forge.findMergeObstacles(pull, () => false);
  await forge.listTeamsOf(name, 'bob');
  for (const user of ['bob', 'carol']) await forge.isTeamMember(name, 'ops', user);
  const id = await forge.createComment(pull, 'Planned');
  await forge.listComments(pull);
  await forge.actions.react(name, id, 'eyes');
  await forge.actions.fold(name, id);
  const text = { title: 'Drift', body: 'Found' };
  const issue = await forge.issues.open(name, text);
  await forge.issues.listOpen(name);
  await forge.issues.edit(name, issue.number, text, { close: true });
  const status = { context: 'ci', state: 'success', description: '', targetUrl: pull.url };
  await forge.setStatus(name, pull.headSha, status);
  rig.driver.repo(name).rules.clear();
  rig.driver.requireQueue(name, 'main');
  await forge.queues.add(pull, null);
  await forge.queues.read(name, 'main');
  rig.driver.repo(name).queues.clear();
  await forge.actions.merge(pull, null);
  await forge.actions.deleteBranch(name, pull.headBranch);
});
afterAll(() => rig?.stop());

async function inspect(repo: string, app) {
  const config = { url: 'https://planlock.example.test/events', insecure_ssl: '0' };
  const hooks = [{ id: 1, active: true, events: ['push'], config }];
  const [on, restrictions] = [
    { enabled: true },
    { users: [{ login: 'a' }], teams: [], apps: [{ id: 1 }] },
  ];
  setUp(rig.driver.site, {
    repoHooks: hooks,
    orgHooks: hooks,
    appHook: config,
    deliveries: [
      { id: 1, delivered_at: new Date().toISOString(), status_code: 200, repository_id: 1 },
    ],
    protection: { enforce_admins: on, allow_force_pushes: on, lock_branch: on, restrictions },
  });
  const needs = { teams: true, automerge: true, mergeable: true, reactions: true, issues: true };
  for (const settings of [rig.settings, { ...rig.settings, app }]) {
    const inspector = createInspector(settings, 30_000);
    await inspector.readAccount(needs);
    await inspector.readAccess(repo, needs);
    await inspector.readHooks(repo, () => true);
    await inspector.readBranch(repo, 'main', 'atlantis/apply');
  }
}

const literal = (value) =>
  JSON.stringify(value, (_, one) => (typeof one === 'bigint' ? Number(one) : one));

/** Of the published paths that match, the one with the fewest parameters. */
function findTemplate(templates: string[], path: string): string | undefined {
  return templates
    .filter((one) => new RegExp(`^/api/v3${one.replace(/\{[^}]+\}/g, '[^/]+')}$`).test(path))
    .toSorted((a, b) => a.split('{').length - b.split('{').length)[0];
}

function toStatements({ method, url, input, result }, templates: string[]): string[] {
  const template = findTemplate(templates, url.pathname) ?? url.pathname;
  const operation = `paths['${template}']['${method.toLowerCase()}']`;
  const query = [...url.searchParams].map(([key, text]) => [
    key,
    /^\d+$/.test(text) ? +text : text,
  ]);
  const parts = Object.entries({ Query: Object.fromEntries(query), Input: input, Reply: result });
  return [
    `null! as ${operation};`,
    ...parts
      .filter(([, value]) => Object.keys(value).length > 0)
      .map(([part, value]) => `(${literal(value)}) satisfies ${part}<${operation}>;`),
  ];
}

it("sends GraphQL that GitHub's schema takes", () => {
  const queries = new Set(exchanges.flatMap(({ input }) => input.query ?? []));

  expect(queries.size).toBeGreaterThanOrEqual(10);
  expect([...queries].flatMap((query) => validate(query))).toEqual([]);
});

it("exchanges REST requests and replies that fit GitHub's published types", () => {
  const templates = [...readFileSync(TYPES, 'utf8').matchAll(/^ {2}"(\/[^"]*)": \{$/gm)].map(
    ([, path]) => path,
  );
  const rest = exchanges.filter(({ url }) => url.pathname !== '/api/graphql');
  const permissions = literal(appManifest('', '').default_permissions);
  const source = [
    PRELUDE,
    ...rest.flatMap((exchange) => toStatements(exchange, templates)),
    `(${permissions}) satisfies components['schemas']['app-permissions'];`,
    '// @ts-expect-error An invented field must not compile.',
    `({ behind: 1 }) satisfies Reply<paths['/repos/{owner}/{repo}/compare/{basehead}']['get']>;`,
  ];
  const dir = scratchDir();
  writeFileSync(join(dir, 'exchanges.ts'), source.join('\n'));

  const options = ['--noEmit', '--strict', '--skipLibCheck', 'exchanges.ts'];
  const run = spawnSync(resolve('node_modules/.bin/tsc'), options, { cwd: dir, encoding: 'utf8' });

  expect(rest.length).toBeGreaterThan(25);
  expect({ output: run.stdout, status: run.status }).toEqual({ output: '', status: 0 });
}, 120_000);
