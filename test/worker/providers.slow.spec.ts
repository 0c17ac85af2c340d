import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { PLATFORM } from '#engine/downloads/download-dir';
import { listenForTest } from '../support/loopback.js';
import { startReleaseSite } from '../support/release-site.js';
import { scratchDir } from '../support/scratch-dir.js';
import { program, tools } from '../support/tools.js';
import { zipOf } from '../support/zip.js';
import { ENGINE_NAMES, INIT, PLAN, sh, startRig, workflow } from './rig.js';

const random = join(tools.providerMirror, 'registry.terraform.io/hashicorp/random');
const packageDir = join(random, readdirSync(random)[0], PLATFORM);
const ARCHIVE = zipOf(
  Object.fromEntries(
    readdirSync(packageDir).map((name) => [name, readFileSync(join(packageDir, name))]),
  ),
);
const OTHER_PLATFORM = `h1:${Buffer.alloc(32, 1).toString('base64')}`;

/** Every address names the loopback site, so that no fallback can lead anywhere else. */
const pet = ({ host }, version = '~> 3.0') => `
  terraform {
    required_providers {
      random = { source = "${host}/acme/random", version = "${version}" }
    }
  }
  resource "random_pet" "pet" {}\n`;

const lockFile = ({ host }, version, hashes) =>
  `provider "${host}/acme/random" {\n  version = "${version}"\n  hashes = ${JSON.stringify(hashes, null, 2)}\n}\n`;

const onlyBackend = ({ backend }) => ({
  allow: [{ host: '127.0.0.1', port: Number(new URL(backend.address('app')).port) }],
});

const startWorker = (site, options = {}, execution = {}) =>
  startRig({
    downloads: site.downloads(),
    execution: { providerMirror: null, ...execution },
    ...options,
  });

/** Serves each module as `<name>.zip`, and returns the sources. */
async function serveModules(modulesAt) {
  const requests = [];
  const host = await listenForTest(
    createServer(({ url }, response) => {
      requests.push(url);
      response.end(zipOf({ 'main.tf': modulesAt(call)[url.slice(1, -4)] }));
    }),
  );
  const call = (name) => `module "${name}" { source = "http://${host}/${name}.zip" }\n`;
  return { host, call, requests };
}

it('installs a provider once for 20 projects at a time, though its download is cut', async () => {
  const site = await startReleaseSite();
  const downloads = site.downloads();
  await site.provider('random', '3.1.0', ARCHIVE);
  site.faults.push({ path: /zip$/, kind: 'cut' });
  const rig = await startWorker(site, { downloads }, { poolSize: 20 });
  const dirs = Array.from({ length: 20 }, (_, index) => `app-${index}`);
  const files = Object.fromEntries(dirs.map((dir) => [`${dir}/main.tf`, pet(site)]));

  const plans = await Promise.all(
    dirs.map((dir) => rig.plan(files, { project: { dir, workspace: 'default', name: null } })),
  );

  expect(plans.map(({ result }) => result.output ?? result.outcome)).toEqual(
    dirs.map(() => 'changes'),
  );
  expect(site.count(/zip$/)).toBe(2);
  expect(readdirSync(join(downloads.dir, 'partial'))).toEqual([]);
});

it("serves a Terragrunt unit's locked provider from the cache", async () => {
  const site = await startReleaseSite();
  const { zh } = await site.provider('random', '3.1.0', ARCHIVE);
  const bin = scratchDir();
  symlinkSync(await program('terragrunt'), join(bin, 'terragrunt'));
  const rig = await startWorker(site, { env: { PATH: `${bin}:${tools.path}` } });
  const files = {
    'modules/pet/main.tf': pet(site),
    'app/terragrunt.hcl': 'terraform {\n  source = "../modules/pet"\n}\n',
    'app/.terraform.lock.hcl': lockFile(site, '3.1.0', [OTHER_PLATFORM, zh]),
  };

  const planned = await rig.plan(files, { network: onlyBackend(rig) });

  expect(planned.result).toMatchObject({ review: { counts: { add: 1 } } });
  expect((await rig.apply(planned)).result).toMatchObject({ outcome: 'applied' });
});

describe.each(ENGINE_NAMES)('with %s', (engine) => {
  it("plans from another platform's lock file with no network, and applies on another worker", async () => {
    const site = await startReleaseSite();
    const { zh } = await site.provider('random', '3.1.0', ARCHIVE);
    await site.provider('random', '3.2.0', zipOf({ 'terraform-provider-random': 'not locked' }));
    const rig = await startWorker(site, { engine });
    const network = onlyBackend(rig);
    const files = {
      'app/main.tf': pet(site),
      'app/.terraform.lock.hcl': lockFile(site, '3.1.0', [OTHER_PLATFORM, zh]),
    };
    const cached = `/planlock/providers/${site.host}/acme/random/3.1.0/${PLATFORM}`;
    const steps = [
      sh('terraform init -lockfile=readonly'),
      sh(`test -d ${cached} && ! touch ${cached}/poison && ! mkdir /planlock/providers/poison`),
      PLAN,
    ];

    const planned = await rig.plan(files, { network, ...workflow(steps) });
    expect(planned.result).toMatchObject({ outcome: 'changes' });
    expect(planned.bundle.length).toBeLessThan(ARCHIVE.length / 10);

    const { username, password } = rig.backend.writer;
    const env = { TF_HTTP_USERNAME: { value: username }, TF_HTTP_PASSWORD: { value: password } };
    const applyElsewhere = async () =>
      (await (await startWorker(site)).apply(planned, { credentials: { env } })).result;
    await site.provider('random', '3.1.0', zipOf({ 'terraform-provider-random': 'republished' }));
    expect(await applyElsewhere()).toMatchObject({
      outcome: 'not-started',
      output: expect.stringContaining('This worker has another package of that name'),
    });
    expect((await (await startWorker(site, { engine })).plan(files)).result.output).toContain(
      "The registry's 3.1.0 matches no checksum in .terraform.lock.hcl",
    );

    await site.provider('random', '3.1.0', ARCHIVE);
    site.faults.push(...Array.from({ length: 4 }, () => ({ path: /zip$/, kind: 'unavailable' })));
    expect(await applyElsewhere()).toMatchObject({ outcome: 'applied' });
    expect(site.count(/3\.2\.0/)).toBe(0);
  });

  it("caches the providers of a module's module, if the server allows them all", async () => {
    const site = await startReleaseSite();
    await site.provider('random', '3.1.0', ARCHIVE);
    await site.provider('random', '3.2.0', zipOf({ 'terraform-provider-random': 'too new' }));
    const { host, call, requests } = await serveModules((to) => ({
      outer: to('inner'),
      inner: pet(site, '< 3.2'),
    }));
    const rig = await startWorker(site, { engine });
    const files = { 'app/main.tf': pet(site) + call('outer') };
    const plan = async (sources, steps = [INIT, PLAN]) =>
      (await rig.plan(files, { sources, ...workflow(steps) })).result;

    expect((await plan({ modules: [] })).output).toContain(
      `does not allow the module ${host}/outer.zip in this project. Allowed modules: none.`,
    );
    expect((await plan({ providers: [`${site.host}/other/*`] })).output).toContain(
      `does not allow the provider ${site.host}/acme/random`,
    );
    expect(requests).toEqual([]);
    expect((await plan({ modules: [`${host}/outer.zip`] })).output).toContain(
      `(init) was refused. The server does not allow the module ${host}/inner.zip`,
    );
    expect(site.requests).toEqual([]);

    const allowed = { modules: [`${host}/*`], providers: [`${site.host}/acme/*`] };
    expect(await plan(allowed)).toMatchObject({ review: { counts: { add: 2 } } });
    const swap = sh(
      'for link in $TF_DATA_DIR/providers/*/*/*/*/*/; do rm ${link%/}; mkdir $link; done',
    );
    expect((await plan(allowed, [INIT, PLAN, swap])).output).toContain('is not a link into the');
  });

  it('refuses what a custom step brings in', async () => {
    const { host, call } = await serveModules(() => ({ outer: '' }));
    const rig = await startRig({ engine });
    const plan = async (sources, text) => {
      const steps = [sh(`echo '${text}' > made.tf && terraform init -no-color`), PLAN];
      return (await rig.plan({}, { sources, ...workflow(steps) })).result;
    };
    const resource = 'resource "random_pet" "pet" {}';
    const registry = engine === 'opentofu' ? 'registry.opentofu.org' : 'registry.terraform.io';

    expect((await plan({ providers: [] }, resource)).output).toMatch(
      /Failed to query available provider packages.*hashicorp\/random.*Step 1/s,
    );
    expect((await plan({ providers: [`${registry}/hashicorp/*`] }, resource)).outcome).toBe(
      'changes',
    );
    expect((await plan({ modules: [] }, call('outer'))).output).toContain(
      `(plan) was refused. The server does not allow the module ${host}/outer.zip`,
    );
  });
});
