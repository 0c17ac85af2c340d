// Remakes the plans in this directory: `npm run build && node test/plans/remake.js [CASE...]`.
// Each case in cases/ is applied with its before.tf files, then planned with its after.tf files.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureTools } from '#cli/demo/tools/ensure-tools';
import { condaEnvironment } from './conda-environment.js';
import { startMoto } from './moto.js';
import { Workspace } from './workspace.js';

const PACKAGES = [
  'moto=5.1.22',
  'terraform-provider-aws=6.46.0',
  'terraform-provider-external=2.4.0',
];
const BOTH = ['tofu', 'terraform'];

/** `meddle` runs between the apply and the plan. */
const CASES = {
  'aws-hazards': {
    engines: BOTH,
    meddle: ({ moto }) => moto.setMaxReceiveCount('payments', 10),
  },
  'aws-near-misses': {
    engines: ['tofu'],
    meddle: ({ moto }) => moto.setMaxReceiveCount('payments', 10),
  },
  'aws-default-tags': { engines: ['tofu'] },
  code: { engines: BOTH },
  'count-list': { engines: BOTH },
  'create-before-destroy': { engines: BOTH },
  lifecycle: {
    engines: BOTH,
    planArgs: ['-replace=terraform_data.requested'],
    async meddle({ workspace }) {
      await workspace.run('taint', 'terraform_data.tainted');
      // A replacement that fails halfway leaves a deposed object.
      await assert.rejects(workspace.apply('-target=terraform_data.deposed', '-var=fail=true'));
      await workspace.run('untaint', 'terraform_data.deposed');
      rmSync(join(workspace.dir, 'deleted-outside.txt'));
    },
  },
  renames: { engines: BOTH },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
for (const name of names) {
  assert(name in CASES, `There is no case ${name}. Choose from ${Object.keys(CASES).join(', ')}.`);
}
const tools = await ensureTools({ required: BOTH, report: console.error });
const extras = condaEnvironment(PACKAGES);
for (const name of names) {
  for (const engine of CASES[name].engines) await remake(name, engine, CASES[name]);
}

async function remake(name, engine, { meddle, planArgs = [] }) {
  const dir = mkdtempSync(join(tmpdir(), 'planlock-plans-'));
  const moto = name.startsWith('aws-') ? await startMoto(join(extras, 'bin', 'moto_server')) : null;
  try {
    const workspace = new Workspace({
      name,
      program: tools[engine],
      dir,
      mirrors: [tools.providerMirror, join(extras, 'plugins')],
      env: { ...moto?.env, ...serveModule(join(dir, 'module')) },
    });
    await workspace.checkOut('before');
    await workspace.apply();
    await meddle?.({ workspace, moto });
    await workspace.checkOut('after');
    const plan = JSON.parse(await workspace.plan(...planArgs));
    // It repeats `resource_changes`.
    delete plan.planned_values;
    const text = JSON.stringify(plan);
    assert(!text.includes(dir), `The plan of ${name} holds a path of this machine.`);
    writeFileSync(join(import.meta.dirname, `${name}.${engine}.json`), `${text}\n`);
    console.log(`${name}.${engine}.json`);
  } finally {
    moto?.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Gives the settings with which git takes the cases' remote module from `dir`. */
function serveModule(dir) {
  mkdirSync(dir);
  writeFileSync(join(dir, 'main.tf'), 'output "name" { value = "network" }\n');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const command of ['init -b main', 'add .', 'commit -m first', 'tag v1.0.0']) {
    execFileSync('git', [...author, ...command.split(' ')], { cwd: dir });
  }
  return {
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.file://${dir}.insteadOf`,
    GIT_CONFIG_VALUE_0: 'https://ci:module-token@git.example.com/network.git',
  };
}
