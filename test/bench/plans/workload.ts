import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '../../support/forge/index.js';
import { tools } from '../../support/tools.js';

const FILES_PER_PROJECT = 10;

export const dirOf = (index: number) => `projects/p${index}`;

export function projectCode(value: string): string {
  return `terraform {
  required_providers {
    random = { source = "hashicorp/random" }
    local  = { source = "hashicorp/local" }
  }
}

resource "random_pet" "name" {
  prefix = "${value}"
}

resource "local_file" "name" {
  filename = "name.txt"
  content  = random_pet.name.id
}
`;
}

/** `bytes` of data that does not compress are spread over the projects. */
export function repositoryOf(projects: number, bytes = 0): Files {
  const files: Files = {};
  const size = Math.floor(bytes / projects / FILES_PER_PROJECT);
  for (let index = 0; index < projects; index++) {
    files[`${dirOf(index)}/main.tf`] = projectCode(`p${index}`);
    if (size === 0) continue;
    for (let file = 0; file < FILES_PER_PROJECT; file++) {
      files[`${dirOf(index)}/assets/${file}.bin`] = randomBytes(size);
    }
  }
  return files;
}

export function changeOf(indexes: number[]): Files {
  const code = projectCode(`v${randomBytes(4).toString('hex')}`);
  return Object.fromEntries(indexes.map((index) => [`${dirOf(index)}/main.tf`, code]));
}

/** For an engine that Planlock does not run: the same mirror, and no other source. */
export function engineEnvironment(dir: string): Record<string, string> {
  const config = join(dir, 'cli.tfrc');
  const mirror = `filesystem_mirror { path = ${JSON.stringify(tools.providerMirror)} }`;
  writeFileSync(config, `provider_installation {\n  ${mirror}\n}\n`);
  return {
    PATH: tools.path,
    HOME: dir,
    TF_CLI_CONFIG_FILE: config,
    CHECKPOINT_DISABLE: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}
