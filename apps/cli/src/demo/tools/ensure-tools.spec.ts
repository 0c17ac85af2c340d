import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sha256 } from '#core/digest';
import { UserError } from '#core/errors';
import { listenForTest } from '../../../../../test/support/loopback.js';
import { scratchDir } from '../../../../../test/support/scratch-dir.js';
import { tools } from '../../../../../test/support/tools.js';
import { zipOf } from '../../../../../test/support/zip.js';
import { CATALOG, platformOf } from './catalog.js';
import { ensureTools } from './ensure-tools.js';
import { toolCacheDir } from './tool-cache.js';

const LINUX = { os: 'linux', arch: 'amd64' };
const MAC = { os: 'darwin', arch: 'arm64' };
const prints = (text) => `#!/bin/sh\necho "${text}"\n`;

/** A machine with only git, and the makers' download sites on loopback. */
async function bareMachine({ platform = LINUX, isRoot = false } = {}) {
  // Not the user's own temporary folder, which on macOS is closed to others.
  const root = scratchDir('/tmp');
  fs.chmodSync(root, 0o755);
  const [bin, cache] = [join(root, 'bin'), join(root, 'cache')];
  fs.mkdirSync(bin);
  const addProgram = (name, script) => fs.writeFileSync(join(bin, name), script, { mode: 0o755 });
  addProgram('git', prints('git'));

  const site = new Map<string, string | Buffer>();
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const name = basename(request.url!);
    requests.push(name);
    response.writeHead(site.has(name) ? 200 : 404).end(site.get(name));
  });
  const origin = `http://${await listenForTest(server)}`;
  function hosted(item) {
    if (!item.release) return item;
    const { url, checksumsUrl } = item.release(platform);
    const [name, sums] = [basename(url), basename(checksumsUrl)];
    const program = prints(`released ${item.name}`);
    const file = item.minimum ? item.name : `${item.condaName}_v${item.version}_x5`;
    const body = name.endsWith('.zip') ? zipOf({ LICENSE: 'text', [file]: program }) : program;
    site.set(name, body).set(sums, `${'0'.repeat(64)}  ${name}.sig\n${sha256(body)}  ${name}\n`);
    const release = { url: `${origin}/${name}`, checksumsUrl: `${origin}/${sums}` };
    return { ...item, release: () => release };
  }
  const catalog = {
    programs: Object.fromEntries(Object.values(CATALOG.programs).map((p) => [p.name, hosted(p)])),
    providers: CATALOG.providers.map(hosted),
  };

  const reports: string[] = [];
  const host = { platform, isRoot, env: { PATH: bin, PLANLOCK_TOOLS_DIR: cache } };
  const ensure = (required, optional = []) =>
    ensureTools({ required, optional, host, catalog, report: (line) => reports.push(line) });
  return { root, bin, cache, site, requests, reports, addProgram, ensure };
}

const outputOf = (file, env = {}) => execFileSync(file, { env }).toString().trim();

async function remedyOf(attempt) {
  const error = await attempt.catch((e) => e);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).not.toContain('\n');
  return error.message;
}

describe("the makers' releases", () => {
  it.each([LINUX, MAC])('are installed once on $os, with progress', async (platform) => {
    const machine = await bareMachine({ platform });

    const found = await machine.ensure(['gitea', 'tofu']);

    expect(outputOf(found.gitea)).toBe('released gitea');
    expect(outputOf('tofu', { PATH: found.path })).toBe('released tofu');
    expect(outputOf('git', { PATH: found.path })).toBe('git');
    for (const registry of ['registry.terraform.io', 'registry.opentofu.org']) {
      const dir = `${registry}/hashicorp/local/2.9.0/${platform.os}_${platform.arch}`;
      const provider = join(found.providerMirror, dir, 'terraform-provider-local_v2.9.0_x5');
      expect(outputOf(provider)).toBe('released local');
    }
    expect(machine.reports.splice(0)).toHaveLength(4);
    expect(machine.requests.splice(0)).toHaveLength(8);

    expect(await machine.ensure(['gitea', 'tofu'])).toEqual(found);
    expect([...machine.reports, ...machine.requests]).toEqual([]);
  });

  it.each([
    ['gitea-1.25.5-linux-amd64', 'changed', 'does not match its published checksum'],
    ['terraform-provider-local_2.9.0_linux_amd64.zip', 'changed', 'does not match'],
    ['gitea-1.25.5-linux-amd64.sha256', '<html>', 'does not list'],
    ['gitea-1.25.5-linux-amd64', null, 'HTTP 404'],
  ])('leave nothing usable when %s is %s', async (name, body, reason) => {
    const machine = await bareMachine();
    if (body) machine.site.set(name, body);
    else machine.site.delete(name);

    const remedy = await remedyOf(machine.ensure(name.startsWith('gitea') ? ['gitea'] : []));

    expect(remedy).toContain(reason);
    expect(remedy).toContain('micromamba on PATH');
    expect(fs.readdirSync(machine.cache)).toEqual([]);
  });

  it('can be installed by several at once', async () => {
    const machine = await bareMachine();

    const [first, ...others] = await Promise.all([1, 2, 3].map(() => machine.ensure(['tofu'])));

    expect(others).toEqual([first, first]);
    expect(outputOf(first.tofu)).toBe('released tofu');
    expect(fs.readdirSync(machine.cache)).toHaveLength(2);
  });

  it('replace a program that a cache cleaner took', async () => {
    const machine = await bareMachine();
    fs.rmSync((await machine.ensure(['tofu'])).tofu);

    expect(outputOf((await machine.ensure(['tofu'])).tofu)).toBe('released tofu');
  });

  it('are looked for where the makers put them', () => {
    const { gitea, tofu, terraform } = CATALOG.programs;

    expect([gitea, tofu, terraform].map((program) => program.release(MAC))).toEqual([
      {
        url: 'https://dl.gitea.com/gitea/1.25.5/gitea-1.25.5-darwin-10.12-arm64',
        checksumsUrl: 'https://dl.gitea.com/gitea/1.25.5/gitea-1.25.5-darwin-10.12-arm64.sha256',
      },
      {
        url: 'https://github.com/opentofu/opentofu/releases/download/v1.11.5/tofu_1.11.5_darwin_arm64.zip',
        checksumsUrl:
          'https://github.com/opentofu/opentofu/releases/download/v1.11.5/tofu_1.11.5_SHA256SUMS',
      },
      {
        url: 'https://releases.hashicorp.com/terraform/1.15.5/terraform_1.15.5_darwin_arm64.zip',
        checksumsUrl: 'https://releases.hashicorp.com/terraform/1.15.5/terraform_1.15.5_SHA256SUMS',
      },
    ]);
  });
});

describe('PATH', () => {
  it('comes first', async () => {
    const machine = await bareMachine();
    fs.symlinkSync(tools.tofu, join(machine.bin, 'tofu'));

    const found = await machine.ensure(['tofu']);

    expect([found.tofu, found.path]).toEqual([join(machine.bin, 'tofu'), machine.bin]);
  });

  it.each([
    ['gitea', 'Gitea version 1.9.0', 'it is version 1.9, and 1.22 is needed'],
    ['tofu', 'OpenTofu v1.11.5', 'a wrapper script cannot work in the sandbox'],
  ])('is passed over for a %s that would not do', async (name, version, reason) => {
    const machine = await bareMachine();
    machine.addProgram(name, prints(version));

    const found = await machine.ensure([name]);

    expect(machine.reports[0]).toContain(reason);
    expect(outputOf(name, { PATH: found.path })).toBe(`released ${name}`);
  });
});

describe('conda', () => {
  it('is asked for what is missing, from conda-forge alone', async () => {
    const machine = await bareMachine();
    machine.addProgram(
      'mamba',
      `#!/bin/sh
      PATH=/usr/bin:/bin
      echo "$@" > ${machine.root}/arguments
      for dir in random/3.9.0 local/2.9.0; do
        dir="$5/plugins/registry.terraform.io/hashicorp/$dir/linux_amd64"
        mkdir -p "$dir" && echo provider > "$dir/program"
      done
      mkdir "$5/bin" && cp ${machine.bin}/git "$5/bin/tofu"`,
    );

    const found = await machine.ensure(['tofu']);

    expect(fs.readFileSync(join(machine.root, 'arguments'), 'utf8')).toMatch(
      / --override-channels --channel conda-forge opentofu==\S+( terraform-provider-\S+){2}\n$/,
    );
    expect(outputOf(found.tofu)).toBe('git');
    const provider = 'registry.opentofu.org/hashicorp/random/3.9.0/linux_amd64/program';
    expect(fs.lstatSync(join(found.providerMirror, provider)).isFile()).toBe(true);
    expect(machine.requests).toEqual([]);
  });

  it('gives way to the releases when it fails', async () => {
    const machine = await bareMachine();
    machine.addProgram('micromamba', '#!/bin/sh\necho "nothing provides it" >&2\nexit 1');

    expect(outputOf((await machine.ensure(['tofu'])).tofu)).toBe('released tofu');
    expect(machine.reports[1]).toContain('nothing provides it');
    expect(fs.readdirSync(machine.cache)).toHaveLength(2);
  });
});

describe('bubblewrap', () => {
  it("comes from the system's packages for root", async () => {
    const machine = await bareMachine({ isRoot: true });
    machine.addProgram('packaged', prints('bubblewrap 0.8.0'));
    machine.addProgram('dnf', `#!/bin/sh\n/bin/mv ${machine.bin}/packaged ${machine.bin}/bwrap`);

    expect((await machine.ensure(['bwrap'])).bwrap).toBe(join(machine.bin, 'bwrap'));
  });

  it('is one line to run for anyone else', async () => {
    const machine = await bareMachine();
    machine.addProgram('apt-get', '#!/bin/sh\nexit 1');

    expect(await remedyOf(machine.ensure(['bwrap']))).toBe(
      'bubblewrap is missing. Run: sudo apt-get install -y bubblewrap',
    );
  });

  it('is left out on macOS, with the reason, if it is optional', async () => {
    const machine = await bareMachine({ platform: MAC });

    expect(await machine.ensure([], ['bwrap'])).not.toHaveProperty('bwrap');
    expect(machine.reports).toContain('bubblewrap runs only on Linux.');
  });
});

describe('the cache', () => {
  it("is the user's own, but for root one that Gitea's user can reach", () => {
    const dirFor = (env, isRoot = false) => toolCacheDir({ platform: LINUX, env, isRoot });

    expect(dirFor({ HOME: '/home/ada' })).toBe('/home/ada/.cache/planlock/tools');
    expect(dirFor({ HOME: '/home/ada', XDG_CACHE_HOME: '/xdg' })).toBe('/xdg/planlock/tools');
    expect(dirFor({ HOME: '/root' }, true)).toBe('/var/cache/planlock/tools');
  });

  it("is refused if it hides Gitea from root's stand-in user", async () => {
    const machine = await bareMachine({ isRoot: true });
    fs.chmodSync(dirname((await machine.ensure(['gitea'])).gitea), 0o700);

    expect(await remedyOf(machine.ensure(['gitea']))).toContain('set PLANLOCK_TOOLS_DIR');
  });

  it('names the variable when it cannot be made', async () => {
    const machine = await bareMachine();
    fs.writeFileSync(machine.cache, '');

    expect(await remedyOf(machine.ensure(['tofu']))).toContain('Set PLANLOCK_TOOLS_DIR');
  });
});

it('sends Windows to WSL', () => {
  expect(platformOf({ platform: 'darwin', arch: 'x64' })).toEqual({ os: 'darwin', arch: 'amd64' });
  expect(() => platformOf({ platform: 'win32', arch: 'x64' })).toThrow('WSL');
});

describe('the tools of this test run', () => {
  it.each(['tofu', 'terraform'])('let %s load both providers from the mirror', (engine) => {
    const cwd = scratchDir();
    const resources =
      'resource "random_pet" "a" {}\ndata "local_file" "b" { filename = "main.tf" }';
    fs.writeFileSync(join(cwd, 'main.tf'), resources);
    const env = { PATH: tools.path, HOME: cwd, CHECKPOINT_DISABLE: '1' };

    execFileSync(engine, ['init', `-plugin-dir=${tools.providerMirror}`], { cwd, env });

    expect(execFileSync(engine, ['plan'], { cwd, env }).toString()).toContain('1 to add');
  });

  it('have a Gitea that runs without root', () => {
    const user = process.getuid!() === 0 ? { uid: 65534, gid: 65534 } : {};

    const version = execFileSync(tools.gitea, ['--version'], { cwd: '/', ...user });

    expect(version.toString()).toMatch(/version \d/i);
  });
});
