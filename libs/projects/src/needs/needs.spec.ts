import { expect, it } from 'vitest';
import { sha256 } from '#core/digest';
import { ProjectIndex } from '../project-index.js';
import { readHclNeeds, readJsonNeeds } from './file-needs.js';
import { moduleNeeds } from './module-needs.js';
import { readVersionFile } from './version-files.js';

function indexOf(files: Record<string, string>) {
  const entries = new Map(
    Object.entries(files).map(([path, text]) => [path, { kind: 'file', blobId: sha256(text) }]),
  );
  const read = async (paths) => new Map(paths.map((path) => [path, Buffer.from(files[path])]));
  return ProjectIndex.load({ entries, read }, { baseBranch: 'main', autoplanModules: true });
}

const requires = (constraint) => `terraform {\n required_version = "${constraint}"\n}\n`;

it("finds the nearest version file that names the engine, and its modules' constraints", async () => {
  const index = await indexOf({
    '.terraform-version': '\uFEFF1.5.7\r\n',
    'envs/.tool-versions': 'nodejs 22.1.0\nopentofu 1.9 1.8.0 # the first counts\n',
    'envs/prod/main.tf': `${requires('>= 1.2')}module "vpc" { source = "../../modules/vpc" }\n`,
    'envs/prod/main_override.tf': requires('>= 1.3'),
    'envs/prod/nested/main.tf': requires('0.11.0'),
    'modules/vpc/versions.tf': requires('< 2'),
    'modules/vpc/versions.tofu': requires('< 3'),
  });

  expect(await index.engineNeeds({ dir: 'envs/prod' })).toEqual({
    terraform: {
      file: { path: '.terraform-version', constraint: '1.5.7' },
      requiredVersions: ['>= 1.3', '< 2'],
    },
    opentofu: {
      file: { path: 'envs/.tool-versions', constraint: '~> 1.9.0' },
      requiredVersions: ['>= 1.3', '< 3'],
    },
  });
});

it('plans the projects that a changed version file speaks for', async () => {
  const index = await indexOf({
    '.terraform-version': '1.9.0',
    'one/main.tf': '',
    'two/.terraform-version': '1.8.0',
    'two/main.tf': '',
  });

  expect(await index.findChanged(['.terraform-version', '.tool-versions'])).toMatchObject([
    { project: { dir: 'one' }, reason: '`.terraform-version` changed' },
  ]);
});

it.each([
  ['latest', ''],
  ['latest:^1.5', '~> 1.5.0'],
  ['# pinned\nv1.5.7', 'v1.5.7'],
  ['\n', null],
])('reads the version file %j as %j', (text, constraint) => {
  expect(readVersionFile('.terraform-version', text, 'terraform')).toBe(constraint);
});

it('finds declared and implied providers, in both syntaxes', async () => {
  const hcl = await readHclNeeds(`
    terraform {
      required_providers {
        dns = { source = "Acme/DNS", "version" = "~> 1.0", configuration_aliases = [dns.other] }
        tls = ">= 4"
      }
    }
    resource "terraform_data" "a" {}
    resource "aws_record" "b" { provider = dns.other }
    module "c" { source = var.source }
  `);
  const json = readJsonNeeds(
    JSON.stringify({
      terraform: [{ required_providers: { own: { source: 'example.com/acme/own' } } }],
      data: { http_get: { d: {} } },
      module: { '//': 'A comment', e: { source: 'acme/e/aws' } },
    }),
  );

  const needs = moduleNeeds(
    new Map(Object.entries({ 'a.tf': hcl, 'b.tf.json': json })),
    'terraform',
  );

  expect(needs.providers.map(({ address, constraint }) => `${address} ${constraint}`)).toEqual([
    'registry.terraform.io/acme/dns ~> 1.0',
    'registry.terraform.io/hashicorp/tls >= 4',
    'example.com/acme/own ',
    'registry.terraform.io/acme/dns ',
    'registry.terraform.io/hashicorp/http ',
  ]);
  expect(needs.modules).toEqual([null, 'acme/e/aws']);
});
