import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { changedResources } from '#review/changes';
import { findHazards } from '#review/hazards/find-hazards';
import { parsePlanJson } from '#review/plan-json';
import { Redactor } from '#review/redactor';
import { scratchDir } from '../support/scratch-dir.js';
import { tools } from '../support/tools.js';
import { Workspace } from './workspace.js';

it.each(['tofu', 'terraform'])(
  '%s keeps each object with the printed moved blocks',
  async (engine) => {
    const workspace = new Workspace({
      name: 'renames',
      program: tools[engine],
      dir: scratchDir(),
      mirrors: [tools.providerMirror],
    });
    await workspace.checkOut('before');
    await workspace.apply();
    await workspace.checkOut('after');
    const findings = findHazards(parsePlanJson(await workspace.plan()), null, new Redactor());

    const blocks = findings.flatMap(({ snippet }) => snippet ?? []);
    writeFileSync(join(workspace.dir, 'moved.tf'), blocks.join('\n'));
    const changes = changedResources(parsePlanJson(await workspace.plan()));

    expect(changes.filter((one) => one.previous_address)).toHaveLength(12);
    expect(
      changes
        .filter(({ change }) => change.actions.join() !== 'no-op')
        .map(({ address, change }) => `${change.actions.join()} ${address}`),
    ).toEqual([
      'create local_file.joiner',
      'delete local_file.leaver',
      'create random_password.user["joiner"]',
      'delete random_password.user["leaver"]',
    ]);
  },
);
