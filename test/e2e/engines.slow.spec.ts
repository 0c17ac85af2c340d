import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { approveAndApply, planned, replanned } from '../support/e2e/conversation.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { startGiteaRig } from '../support/forge/index.js';
import { startReleaseSite } from '../support/release-site.js';
import { scratchDir } from '../support/scratch-dir.js';
import { tools } from '../support/tools.js';

const PROGRAMS = { terraform: realpathSync(tools.terraform), opentofu: realpathSync(tools.tofu) };

let rig;
beforeAll(async () => {
  rig = await startGiteaRig();
});
afterAll(() => rig?.stop());

async function startServer(options) {
  const server = new PlanlockProcess(rig, options);
  onTestFinished(() => server.destroy());
  return server.start();
}

it('applies with the engines that were planned, whatever is released in between', async () => {
  const site = await startReleaseSite();
  const release = (name, version) =>
    site.release(
      name,
      version,
      `#!/bin/sh\n[ "$1" = apply ] && echo "Run by ${name} ${version}"\nexec ${PROGRAMS[name]} "$@"\n`,
    );
  await release('terraform', '1.99.1');
  await release('opentofu', '1.99.2');
  await release('opentofu', '1.99.3-rc1');
  const keyFile = join(scratchDir(), 'key.asc');
  writeFileSync(keyFile, site.key.publicKey.armor());
  const downloadDir = scratchDir();
  const server = await startServer({
    flags: {
      'tf-download': 'true',
      'tf-download-url': site.url,
      'tofu-download-url': site.url,
      'tf-download-key-file': keyFile,
      'download-dir': downloadDir,
      'sandbox-mount': Object.values(PROGRAMS).join(','),
    },
  });
  const repo = await rig.createRepo({
    'pinned/.tool-versions': 'terraform 1.99\nopentofu 1.99\n',
    'atlantis.yaml':
      'version: 3\nprojects:\n- dir: pinned/one\n  terraform_distribution: terraform\n- dir: pinned/two\n- dir: installed\n',
    'pinned/one/main.tf': '',
    'pinned/two/main.tf': '',
    'installed/main.tf': '',
  });
  const enginesPlanned = async () =>
    (await server.auditEvents(repo.id))
      .filter(({ action }) => action === 'plan.finish')
      .map(({ details }) => `${details.engine.name} ${details.engine.version}`);

  const requires = (constraint) => `terraform {\n  required_version = "${constraint}"\n}\n`;
  const other = await repo.openPull({ files: { 'installed/main.tf': requires('>= 1.6') } });
  await planned(other);
  expect(site.requests).toEqual([]);
  expect(
    await replanned(other, () => other.push({ 'installed/main.tf': requires('> 2') })),
  ).toContain('needs OpenTofu `> 2` (from `required_version`), but no release is such a version');

  const pull = await repo.openPull({
    files: { 'pinned/one/main.tf': valueProject('one'), 'pinned/two/main.tf': valueProject('two') },
  });
  await planned(pull);
  const before = await enginesPlanned();
  expect(before.slice(1).toSorted()).toEqual(['opentofu 1.99.2', 'terraform 1.99.1']);

  await release('terraform', '1.99.8');
  await release('opentofu', '1.99.9');
  // The server forgets its list of releases, and the worker its downloads.
  await server.stop();
  rmSync(join(downloadDir, 'engines'), { recursive: true });
  await server.start();
  const applied = await approveAndApply(pull);
  expect(applied.match(/Run by .*/g).toSorted()).toEqual([
    'Run by opentofu 1.99.2',
    'Run by terraform 1.99.1',
  ]);
  expect(await enginesPlanned()).toEqual(before);

  await replanned(pull, () =>
    repo
      .push('main', { 'pinned/.tool-versions': 'terraform 1.99\nopentofu 1.99\nnodejs 22\n' })
      .then(() => pull.comment('atlantis plan -d pinned/two')),
  );
  expect((await enginesPlanned()).slice(before.length)).toContain('opentofu 1.99.9');
});

it('gets a private module with a token that only init sees', async () => {
  const modules = await rig.createRepo({ 'value/main.tf': valueProject('private') });
  const { token } = await rig.driver.admin.createUser('modules', { scopes: ['read:repository'] });
  await rig.driver.admin.addCollaborator(modules.name, 'modules', 'read');
  // Neither this run's variables nor its files, which are what a bundle keeps, hold the token.
  const search = `! env | grep ${token} && ! grep -r ${token} /planlock/data /planlock/repo /planlock/tools /planlock/home`;
  const onlyHttp = { env: { name: 'GIT_ALLOW_PROTOCOL', value: 'http' } };
  const repos = JSON.stringify({
    repos: [
      {
        id: '/.*/',
        managed_state: true,
        rules: [{ dir: '**', sources: { modules: [`127.0.0.1*/${modules.name}`] } }],
      },
    ],
    workflows: {
      default: {
        plan: { steps: [onlyHttp, 'init', { run: search }, 'plan'] },
        apply: { steps: [{ run: search }, 'apply'] },
      },
    },
  });
  const server = await startServer({ repos });
  const repo = await rig.createRepo();
  const call = (name, source) => `module "${name}" { source = "${source}" }\n`;
  const overHttp = call('http', `git::${rig.settings.baseUrl}/${modules.name}.git//value`);
  const pull = await repo.openPull({ files: { 'app/main.tf': overHttp } });
  expect(await planned(pull)).toMatch(/could not read Username/);

  await server.restart({ flags: { 'write-git-creds': 'true', 'gitea-module-token': token } });
  const overSsh = call('ssh', `git@127.0.0.1:${modules.name}.git//value?ref=main`);
  expect(await replanned(pull, () => pull.push({ 'app/main.tf': overHttp + overSsh }))).toContain(
    '**Plan: 2 to add, 0 to change, 0 to destroy.**',
  );
  expect(await approveAndApply(pull)).toContain('`module.ssh.terraform_data.value`');
  expect(server.log).not.toContain(token);

  const forbidden = call('other', `git::${rig.settings.baseUrl}/${repo.name}.git`);
  expect(await replanned(pull, () => pull.push({ 'app/other.tf': forbidden }))).toMatch(
    /The server does not allow the module 127\.0\.0\.1:\d+\/acme\/infra-\d+ in this project/,
  );

  const unitOf = (source) => `terraform {\n  source = "${source}"\n}\n`;
  const files = {
    'named/terragrunt.hcl': unitOf(`git::${rig.settings.baseUrl}/${repo.name}.git?ref=main`),
    'hidden/terragrunt.hcl': unitOf('${run_cmd("false")}'),
  };
  const units = await planned(await repo.openPull({ files }));
  expect(units).toMatch(/`named` cannot be planned\. The server does not allow the module `127/);
  expect(units).toContain('`hidden` cannot be planned. The server limits where modules come from');
});
