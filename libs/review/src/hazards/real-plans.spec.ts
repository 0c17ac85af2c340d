import { describe, expect, it } from 'vitest';
import { readTestPlan } from '../../../../test/plans/test-plans.js';
import { Redactor } from '../redactor.js';
import { findHazards } from './find-hazards.js';

const NO_SOURCE_CHANGES = { unprotected: [], newCode: [], versions: [], committed: [] };

// The redactor knows no secrets here, so that the rules alone have to keep them.
const hazardsOf = (name, source = null) => findHazards(readTestPlan(name), source, new Redactor());
const linesOf = (findings) =>
  findings.map(({ rule, address, attribute }) => `${rule} ${address} ${attribute ?? ''}`.trim());
const messageOf = (findings, rule, address) =>
  findings.find((one) => one.rule === rule && one.address === address).message;

describe.each(['tofu', 'terraform'])('in plans of %s', (engine) => {
  it('finds each danger in an AWS plan, and none in a table that is moved', () => {
    const findings = hazardsOf(`aws-hazards.${engine}`);

    expect(linesOf(findings)).toEqual([
      'data-loss aws_dynamodb_table.orders hash_key',
      'data-loss aws_dynamodb_table.users',
      'data-loss aws_sqs_queue.jobs name',
      'destroy aws_dynamodb_table.users',
      'replace aws_dynamodb_table.orders hash_key',
      'replace aws_lambda_event_source_mapping.jobs event_source_arn',
      'replace aws_sqs_queue.jobs name',
      'rename aws_dynamodb_table.users',
      'guard-removed aws_dynamodb_table.ledger deletion_protection_enabled',
      'guard-removed aws_s3_bucket.assets force_destroy',
      'guard-removed aws_s3_bucket_versioning.assets versioning_configuration[0].status',
      'open-to-world aws_s3_bucket_policy.assets policy',
      'open-to-world aws_security_group.bastion ingress[0].cidr_blocks[0]',
      'open-to-world aws_vpc_security_group_ingress_rule.database cidr_ipv6',
      'wider-access aws_iam_role_policy.worker policy',
      'wider-access aws_s3_bucket_policy.assets policy',
      'reverts-drift aws_sqs_queue.payments redrive_policy.maxReceiveCount',
    ]);
    expect(findings.find(({ rule }) => rule === 'rename').snippet).toBe(
      'moved {\n  from = aws_dynamodb_table.users\n  to   = aws_dynamodb_table.customers\n}',
    );
    expect(messageOf(findings, 'open-to-world', 'aws_security_group.bastion')).toContain(
      'TCP port 22 from the whole internet (`0.0.0.0/0`)',
    );
    expect(findings.at(-1).message).toContain('goes from `10` to `3`');
  });

  it('blames count, and not for_each, when the middle of a list is removed', () => {
    const shifts = hazardsOf(`count-list.${engine}`).filter(({ rule }) => rule !== 'destroy');

    expect(shifts.map(({ rule, address }) => `${rule} ${address}`)).toEqual([
      'replace local_file.counted[1]',
      'index-shift local_file.counted[1]',
      'index-shift module.item[1].terraform_data.this',
    ]);
    expect(shifts[1].message).toContain('gets the values of `local_file.counted[2]`');
    expect(shifts[1].fix).toContain('for_each');
  });

  it('sees a collision only where the new file comes first and keeps the path', () => {
    const findings = hazardsOf(`create-before-destroy.${engine}`);

    expect(linesOf(findings.filter(({ rule }) => rule !== 'replace'))).toEqual([
      'name-collision local_file.same_path filename',
    ]);
    expect(messageOf(findings, 'replace', 'local_file.same_path')).toContain('created first');
    expect(messageOf(findings, 'replace', 'local_file.destroyed_first')).toContain(
      'destroyed first',
    );
  });

  it('gives the reasons for destroys and replacements, and lets moves, imports and updates be', () => {
    const findings = hazardsOf(`lifecycle.${engine}`);

    expect(findings.map(({ rule, address, message }) => [rule, address, message])).toEqual(
      [
        ['destroy', 'terraform_data.deposed', 'left over from an earlier replacement'],
        ['destroy', 'terraform_data.dropped', 'no longer in the configuration'],
        ['replace', 'terraform_data.deposed', '`triggers_replace` cannot be changed'],
        ['replace', 'terraform_data.requested', '`-replace`'],
        ['replace', 'terraform_data.secret', '`triggers_replace` cannot be changed'],
        ['replace', 'terraform_data.tainted', 'tainted'],
        ['replace', 'terraform_data.triggered', '`replace_triggered_by`'],
        ['reverts-drift', 'local_file.deleted_outside', 'deleted outside'],
        ['unmanaged', 'terraform_data.forgotten', 'keeps running'],
      ].map(([rule, address, words]) => [rule, address, expect.stringContaining(words)]),
    );
    expect(JSON.stringify(findings)).not.toMatch(/secret-(?:key|value)/);
  });

  it('expects a local file to be missing from the checkout of a pull', () => {
    const rules = hazardsOf(`lifecycle.${engine}`, NO_SOURCE_CHANGES).map(({ rule }) => rule);

    expect(rules).not.toContain('reverts-drift');
  });

  it('pairs renames in modules and with keys, but not a leaver with a joiner', () => {
    const findings = hazardsOf(`renames.${engine}`);
    const renamed = findings.filter(({ rule }) => rule === 'rename').map(({ address }) => address);
    const others = findings.filter(({ address }) => !renamed.includes(address));

    expect(renamed).toHaveLength(12);
    expect(linesOf(others)).toEqual([
      'destroy local_file.leaver',
      'destroy random_password.user["leaver"]',
    ]);
    expect(findings.filter(({ rule }) => rule === 'destroy')).toHaveLength(14);
  });

  it('finds, offline, the code that a plan runs and the modules that float', () => {
    const findings = hazardsOf(`code.${engine}`);

    expect(linesOf(findings)).toEqual([
      'runs-code terraform_data.setup provisioner',
      'runs-code data.external.lookup program',
      'supply-chain module.branch source',
      'supply-chain module.latest source',
    ]);
    expect(JSON.stringify(findings)).not.toContain('module-token');
  });

  it('does not nag about code that the base has too', () => {
    const rules = hazardsOf(`code.${engine}`, NO_SOURCE_CHANGES).map(({ rule }) => rule);

    expect(rules).toEqual(['supply-chain', 'supply-chain']);
  });
});

it('is silent on open egress, an old `*`, a Deny, added guards, adopted drift and unrelated topics', () => {
  expect(linesOf(hazardsOf('aws-near-misses.tofu'))).toEqual(['destroy aws_sns_topic.alerts']);
});

it('is silent on a change of default_tags', () => {
  const updates = readTestPlan('aws-default-tags.tofu').resource_changes.filter(({ change }) =>
    change.actions.includes('update'),
  );

  expect(updates).toHaveLength(4);
  expect(hazardsOf('aws-default-tags.tofu')).toEqual([]);
});
