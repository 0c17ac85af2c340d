import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { findCommittedFiles } from '#projects/source/committed-files';
import { readPlanFile } from '#review/plan-file';
import { Redactor } from '#review/redactor';
import { reviewPlan } from '#review/review-plan';
import { tools } from '../support/tools.js';

const BIN = fileURLToPath(new URL('../../bin/planlock.js', import.meta.url));

const ROOT_MODULE = `
variable "round" { default = 1 }
variable "token" {
  default   = "hunter2-hunter2"
  sensitive = true
}
locals { first = terraform_data.first.id }
resource "terraform_data" "first" {
  triggers_replace = [var.round, var.token]
  lifecycle {
    postcondition {
      condition     = var.round < 3
      error_message = "Too late."
    }
  }
}
resource "terraform_data" "by_local" { triggers_replace = local.first }
module "inner" {
  source = "./inner"
  seed   = terraform_data.first.id
}
resource "terraform_data" "steady" { depends_on = [module.inner] }
resource "terraform_data" "last" {
  count      = 2
  input      = "of \${module.inner.id}"
  depends_on = [terraform_data.steady]
}
resource "terraform_data" "new" {
  count      = var.round - 1
  input      = terraform_data.by_local.id
  depends_on = [terraform_data.steady]
}`;
const INNER_MODULE = `
variable "seed" {}
resource "terraform_data" "middle" { triggers_replace = var.seed }
output "id" { value = terraform_data.middle.id }`;

const dir = mkdtempSync(join(tmpdir(), 'planlock-test-'));
let made: Record<string, Buffer>;

beforeAll(() => {
  mkdirSync(join(dir, 'inner'));
  writeFileSync(join(dir, 'main.tf'), ROOT_MODULE);
  writeFileSync(join(dir, 'inner/main.tf'), INNER_MODULE);
  writeFileSync(
    join(dir, 'rc'),
    `provider_installation {\n filesystem_mirror { path = "${dir}" }\n}`,
  );
  const env = {
    HOME: dir,
    TF_CLI_CONFIG_FILE: join(dir, 'rc'),
    CHECKPOINT_DISABLE: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  const tofu = (args: string) => spawnSync(tools.tofu, args.split(' '), { cwd: dir, env }).stdout;
  tofu('init');
  tofu('apply -auto-approve');
  tofu('plan -var round=3 -out failed');
  made = {
    events: tofu('plan -var round=2 -out saved -json'),
    binary: readFileSync(join(dir, 'saved')),
    plan: tofu('show -json saved'),
    errored: tofu('show -json failed'),
    shownState: tofu('show -json'),
    state: readFileSync(join(dir, 'terraform.tfstate')),
  };
});

afterAll(() => rmSync(dir, { recursive: true, force: true }));

function planlock(args: string, input: string | Buffer = '') {
  return new Promise((resolve) => {
    const options = { cwd: dir, maxBuffer: 2 ** 26 };
    const child = execFile(
      process.execPath,
      [BIN, 'review', ...args.split(' ')],
      options,
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

describe('planlock review', () => {
  it('prints Markdown without secrets, and exits with 0 for warnings', async () => {
    writeFileSync(join(dir, 'plan.json'), made.plan);

    const { code, stdout, stderr } = await planlock('plan.json');

    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toMatch(/^\*\*Plan: 4 to add, 2 to change, 3 to destroy\.\*\*/);
    expect(stdout).toContain('**`replace`** (warn, 3 findings)');
    expect(stdout).not.toContain('hunter2');
  });

  it('pipes long JSON whole, and exits with 2 for what is blocked', async () => {
    const plan = JSON.parse(made.plan.toString());
    const replaced = plan.resource_changes.find(({ name }) => name === 'first');
    plan.resource_changes = Array.from({ length: 1000 }, (_, n) => ({
      ...replaced,
      address: `${replaced.address}[${n}]`,
    }));

    const { code, stdout } = await planlock(
      '- --format json --hazard replace=block --hazard destroy=off',
      JSON.stringify(plan),
    );

    const { summary, hazards } = JSON.parse(stdout);
    expect(code).toBe(2);
    expect(summary).toEqual({ add: 1000, change: 0, destroy: 1000, import: 0, forget: 0 });
    expect(hazards).toHaveLength(1000);
    expect(hazards[0]).toMatchObject({
      rule: 'replace',
      severity: 'block',
      address: 'terraform_data.first[0]',
      message: expect.any(String),
    });
    expect(stdout).not.toContain('hunter2');
  });

  it.each([
    ['nowhere.json', /^Cannot read nowhere.json: there is no such file\. Run `terraform plan/],
    ['- --hazard dataloss=warn', /no such rule.*data-loss/],
  ])('exits with 1 for %s', async (args, message) => {
    expect(await planlock(args)).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});

const utf16 = (text) => Buffer.from(text, 'utf16le');

describe('a file given as a plan', () => {
  it.each([
    ['UTF-8 with a mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16', (text) => utf16(`\uFEFF${text}\r\n`)],
    ['UTF-16 without a mark', utf16],
    ['big-endian UTF-16', (text) => utf16(`\uFEFF${text}`).swap16()],
    ['a newer minor format', (text) => Buffer.from(text.replace('"1.2"', '"1.99","novel":1'))],
  ])('is read in %s', (_, encode) => {
    const plan = readPlanFile(encode(made.plan.toString()), 'x');

    expect(plan.resource_changes).toEqual(readPlanFile(made.plan, 'x').resource_changes);
  });

  it.each([
    [() => made.binary, 'is a binary plan file'],
    [() => made.events, 'is the event stream'],
    [() => made.state, 'is a state'],
    [() => made.shownState, 'is a state'],
    [() => made.errored, 'is of a plan that failed'],
    [() => made.plan.subarray(0, -9), 'may be cut off'],
    [() => made.plan.toString().replace('"1.2"', '"2.0"'), 'is in format 2'],
    [() => '\n', 'is empty'],
    [() => 'token = hunter2', 'is not JSON'],
    [() => '{"resource_changes":"hunter2"}', 'is JSON, but not a plan'],
  ])('is refused, unquoted, with the words %#', (content, words) => {
    const read = () => readPlanFile(Buffer.from(content()), 'x');

    expect(read).toThrow(words);
    expect(read).not.toThrow('hunter2');
  });

  it('is known by its content when it is committed', async () => {
    const files = new Map(Object.entries(made));
    const tree = { entries: files, read: async () => files };

    const found = await findCommittedFiles(tree, [...files.keys()]);

    expect(found.map(({ path, kind }) => `${path}: ${kind}`)).toEqual([
      'binary: plan',
      'plan: plan',
      'errored: plan',
      'shownState: state',
      'state: state',
    ]);
  });
});

const short = (text) => text.replaceAll('terraform_data.', '');

describe("a real plan's dependencies", () => {
  const review = () => reviewPlan(readPlanFile(made.plan, 'x'), '', new Redactor());

  it('are followed through variables, outputs, local values and resources that stay', () => {
    const { nodes, edges } = review().graph;

    expect(nodes).toContainEqual({
      address: 'terraform_data.last',
      actions: ['update'],
      instances: 2,
    });
    expect(edges.map(({ from, to }) => short(`${from} > ${to}`)).toSorted()).toEqual([
      'by_local > first',
      'last > module.inner.middle',
      'module.inner.middle > first',
      'new > by_local',
      'new > module.inner.middle',
    ]);
  });

  it('name the unknown values that existing resources wait for, and none for new ones', () => {
    const awaited = review().awaited.map(({ address, attribute, usedBy }) => {
      const uses = usedBy.map((use) =>
        short(`${use.address}.${use.attribute}${use.forcesReplacement ? '!' : ''}`),
      );
      return short(`${address}.${attribute}: ${uses.toSorted().join(' ')}`);
    });

    expect(awaited).toEqual([
      'first.id: by_local.triggers_replace! module.inner.middle.triggers_replace!',
      'module.inner.middle.id: last[0].input last[1].input',
    ]);
  });
});
