import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LARGE_PLANS } from '../../../../test/plans/large-plans.js';
import { parsePlanJson } from '../plan-json.js';
import { Redactor } from '../redactor.js';
import { findHazards } from './find-hazards.js';

const planOf = (parts) => parsePlanJson(JSON.stringify({ format_version: '1.2', ...parts }));

/** The action follows from which sides there are. */
function change(address, before, after, more = {}, rest = {}) {
  const actions = [before && after ? 'update' : after ? 'create' : 'delete'];
  const [, module, type] = /^(?:(module\.[^.]+)\.)?(\w+)/.exec(address);
  const head = { address, module_address: module, mode: 'managed', type, ...rest };
  return { ...head, change: { actions, before, after, ...more } };
}

function found(rule, changes, parts = {}, source = null) {
  const plan = planOf({ resource_changes: changes, ...parts });
  return findHazards(plan, source, new Redactor()).filter((one) => one.rule === rule);
}

const count = (rule, type, before, after, more = {}) =>
  found(rule, [change(`${type}.this`, before, after, more)]).length;

describe('data-loss', () => {
  it.each([
    [1, 'google_sql_database_instance', {}],
    [1, 'azurerm_storage_account', {}],
    [1, 'kubernetes_persistent_volume_claim_v1', {}],
    [1, 'aws_cloudwatch_log_group', { skip_destroy: false }],
    [0, 'aws_cloudwatch_log_group', { skip_destroy: true }],
    [0, 'google_bigquery_table', { type: 'VIEW' }],
    [0, 'aws_s3_bucket_policy', {}],
  ])('finds %i in a destroyed %s %j', (expected, type, before) => {
    expect(count('data-loss', type, before, null)).toBe(expected);
  });

  it('lets forgotten resources and data sources be', () => {
    const changes = [
      change('aws_s3_bucket.forgotten', {}, null, { actions: ['forget'] }),
      change('aws_s3_bucket.left', {}, {}, { actions: ['create', 'forget'] }),
      change('aws_s3_bucket.read', {}, null, {}, { mode: 'data' }),
    ];

    expect(found('data-loss', changes)).toEqual([]);
    expect(found('destroy', changes)).toEqual([]);
    expect(found('unmanaged', changes)).toHaveLength(2);
  });
});

describe('rename', () => {
  const pair = (type, before, after, more = {}) => [
    change(`${type}.old`, before, null),
    change(`${type}.new`, null, after, more),
  ];

  it('knows an object by its unique name, though something else changes', () => {
    const queue = { name: 'jobs', region: 'eu-west-1' };

    expect(found('rename', pair('aws_sqs_queue', queue, { ...queue, delay: 5 }))).toHaveLength(1);
    expect(
      found('rename', pair('aws_sqs_queue', queue, { ...queue, region: 'eu-west-2' })),
    ).toEqual([]);
  });

  it('does not take an unknown value for an equal one', () => {
    const unknown = { after_unknown: { subnet_id: true } };
    const changes = pair('aws_instance', { ami: 'a', subnet_id: 's' }, { ami: 'a' }, unknown);
    const resources = [{ address: 'aws_instance.new', expressions: { subnet_id: {} } }];

    expect(found('rename', changes)).toHaveLength(1);
    expect(found('rename', changes, { configuration: { root_module: { resources } } })).toEqual([]);
  });

  it('does not guess among equals', () => {
    const alike = { length: 8 };
    const changes = [
      ...pair('random_string', alike, alike),
      change('random_string.other', null, alike),
    ];

    expect(found('rename', changes)).toEqual([]);
  });

  it('does not take one call of a module for another', () => {
    const changes = [
      change('module.red.random_password.db', { length: 8 }, null),
      change('module.red.aws_sqs_queue.jobs', { name: 'red' }, null),
      change('module.blue.random_password.db', null, { length: 8 }),
      change('module.blue.aws_sqs_queue.jobs', null, { name: 'blue' }),
    ];

    expect(found('rename', changes)).toEqual([]);
  });

  it('does not report again what a renamed resource always had', () => {
    const group = { name: 'web', ingress: [{ protocol: '-1', cidr_blocks: ['0.0.0.0/0'] }] };
    const changes = pair('aws_security_group', group, group);

    expect(found('open-to-world', changes)).toEqual([]);
    expect(found('open-to-world', changes.slice(1))).toHaveLength(1);
    expect(found('destroy', changes)[0].fix).toContain('`moved`');
  });
});

describe('index-shift', () => {
  const list = (before, after) =>
    Array.from({ length: Math.max(before.length, after.length) }, (_, index) => {
      const side = (name) => (name ? { tags: { name, slot: `slot-${index}` } } : null);
      const same = before[index] === after[index] && { actions: ['no-op'] };
      return change(
        `aws_instance.web[${index}]`,
        side(before[index]),
        side(after[index]),
        same || {},
      );
    });

  it.each([
    [1, 'abc', 'axbc'],
    [1, 'abc', 'cba'],
    [1, 'abcd', 'bcd'],
    [0, 'abc', 'ab'],
    [0, 'abc', 'abcd'],
    [0, 'abc', 'xyz'],
    [0, 'abc', 'bbc'],
    [0, 'aab', 'bbb'],
  ])('finds %i from %s to %s', (expected, before, after) => {
    expect(found('index-shift', list(before, after))).toHaveLength(expected);
  });
});

describe('name-collision', () => {
  const role = { name: 'app', role: 'a' };
  const named = (namespace) => ({ metadata: [{ name: 'app', namespace }] });

  it.each([
    [1, 'aws_iam_role_policy', role, role],
    [0, 'aws_iam_role_policy', role, { ...role, role: 'b' }],
    [0, 'aws_launch_template', { name: 'app-1' }, { name_prefix: 'app-' }],
    [1, 'kubernetes_secret_v1', named('a'), named('a')],
    [0, 'kubernetes_secret_v1', named('a'), named('b')],
    [0, 'aws_route53_zone', role, role],
  ])('finds %i in %s from %j to %j', (expected, type, before, after) => {
    const first = { actions: ['create', 'delete'] };

    expect(count('name-collision', type, before, after, first)).toBe(expected);
  });
});

describe('guard-removed', () => {
  const versioned = { versioning: [{ enabled: true }] };

  it.each([
    [1, 'google_storage_bucket', versioned, { versioning: [] }, {}],
    [0, 'google_storage_bucket', versioned, {}, { after_unknown: { versioning: true } }],
    [1, 'azurerm_key_vault', { purge_protection_enabled: true }, {}, {}],
    [0, 'aws_s3_bucket', null, { force_destroy: true }, {}],
    [0, 'aws_s3_bucket', { force_destroy: true }, { force_destroy: true }, {}],
  ])('finds %i in %s from %j to %j', (expected, type, before, after, more) => {
    expect(count('guard-removed', type, before, after, more)).toBe(expected);
  });

  it('reports a destroyed lock, unless what it guards goes too', () => {
    const lock = change('azurerm_management_lock.this', { scope: '/group' }, null);
    const group = change('azurerm_resource_group.this', { id: '/group' }, null);

    expect(found('guard-removed', [lock])).toHaveLength(1);
    expect(found('guard-removed', [lock, group])).toEqual([]);
  });
});

describe('open-to-world', () => {
  const ports = (from_port, to_port = from_port) => ({ protocol: 'tcp', from_port, to_port });
  const open = { cidr_blocks: ['0.0.0.0/0'] };
  const group = (...rules) => ({ ingress: rules.map((rule) => ({ ...open, ...rule })) });
  const azure = {
    direction: 'Inbound',
    access: 'Allow',
    protocol: 'Tcp',
    source_address_prefix: 'Internet',
    destination_port_range: '3389',
  };
  const firewall = { source_ranges: ['0.0.0.0/0'], allow: [{ protocol: 'tcp', ports: ['22'] }] };
  const nested = (allow_nested_items_to_be_public) => ({ allow_nested_items_to_be_public });

  it.each([
    [1, 'aws_security_group', group(ports(443)), group(ports(22), ports(443))],
    [1, 'aws_security_group', group(ports(443)), group(ports(443, 444))],
    [
      1,
      'aws_security_group',
      group(ports(22)),
      group({ ...ports(22), ipv6_cidr_blocks: ['::/0'] }),
    ],
    [0, 'aws_security_group', group(ports(0, 1000)), group(ports(22))],
    [0, 'aws_security_group', group({ ...ports(0), protocol: '-1' }), group(ports(22))],
    [0, 'aws_security_group', group(ports(22)), group({ ...ports(22), protocol: '6' })],
    [1, 'aws_security_group_rule', null, { type: 'ingress', ...ports(22), ...open }],
    [0, 'aws_vpc_security_group_egress_rule', null, { cidr_ipv4: '0.0.0.0/0' }],
    [0, 'aws_route', null, { destination_cidr_block: '0.0.0.0/0' }],
    [1, 'aws_s3_bucket_acl', { acl: 'private' }, { acl: 'public-read' }],
    [1, 'aws_s3_bucket_public_access_block', null, { block_public_acls: false }],
    [1, 'google_compute_firewall', null, firewall],
    [0, 'google_compute_firewall', null, { ...firewall, allow: [], deny: firewall.allow }],
    [1, 'google_compute_firewall', { ...firewall, disabled: true }, firewall],
    [1, 'google_storage_bucket_iam_binding', { members: [] }, { members: ['allUsers'] }],
    [1, 'azurerm_network_security_group', null, { security_rule: [azure] }],
    [0, 'azurerm_network_security_rule', null, { ...azure, access: 'Deny' }],
    [0, 'azurerm_network_security_rule', null, { ...azure, direction: 'Outbound' }],
    [1, 'azurerm_storage_account', nested(false), nested(true)],
    [0, 'azurerm_storage_account', null, nested(true)],
    [1, 'kubernetes_service_v1', null, { spec: [{ load_balancer_source_ranges: ['0.0.0.0/0'] }] }],
  ])('finds %i in %s from %j to %j', (expected, type, before, after) => {
    expect(count('open-to-world', type, before, after)).toBe(expected);
  });

  it('takes an unknown port for the old one, but reports it in a new rule', () => {
    const unknown = { after_unknown: { ingress: [{ from_port: true, to_port: true }] } };
    const after = group({ protocol: 'tcp' });

    expect(count('open-to-world', 'aws_security_group', group(ports(22)), after, unknown)).toBe(0);
    expect(count('open-to-world', 'aws_security_group', null, after, unknown)).toBe(1);
  });
});

describe('an old rule or grant that is given to another', () => {
  const admin = { policy_arn: 'arn:aws:iam::aws:policy/AdministratorAccess' };
  const all = { policy: '{"Statement":{"Effect":"Allow","Action":"*","Resource":"*"}}' };
  const ssh = { protocol: 'tcp', from_port: 22, to_port: 22, cidr_blocks: ['0.0.0.0/0'] };
  const owner = { role: 'roles/owner' };
  const clusterAdmin = { role_ref: [{ name: 'cluster-admin' }] };
  const [a, b] = [{ name: 'a' }, { name: 'b' }];

  it.each([
    [1, 'aws_iam_role_policy_attachment', admin, 'role', 'a', 'b'],
    [0, 'aws_iam_role_policy_attachment', admin, 'role', 'a', undefined],
    [0, 'aws_iam_role_policy_attachment', { policy_arn: 'arn:mine' }, 'role', 'a', 'b'],
    [1, 'aws_iam_role_policy', all, 'role', 'a', 'b'],
    [0, 'aws_iam_role_policy', all, 'name', 'a', 'b'],
    [1, 'google_project_iam_binding', owner, 'members', ['a'], ['a', 'b']],
    [0, 'google_project_iam_binding', owner, 'members', ['a', 'b'], ['b']],
    [0, 'google_project_iam_binding', {}, 'members', ['allUsers'], ['allUsers', 'b']],
    [1, 'azurerm_role_assignment', { role_definition_name: 'Owner' }, 'scope', '/s/group', '/s'],
    [1, 'kubernetes_cluster_role_binding', clusterAdmin, 'subject', [a], [a, b]],
  ])(
    'is wider access %i time in %s %j, as %s goes from %j to %j',
    (n, type, same, key, was, is) => {
      expect(count('wider-access', type, { ...same, [key]: was }, { ...same, [key]: is })).toBe(n);
    },
  );

  it.each([
    ['aws_security_group_rule', ssh, 'security_group_id'],
    ['google_storage_bucket_iam_member', { member: 'allUsers' }, 'bucket'],
  ])('opens another thing to the world in %s', (type, same, key) => {
    const moved = change(`${type}.this`, { ...same, [key]: 'a' }, { ...same, [key]: 'b' });

    expect(found('open-to-world', [moved])).toMatchObject([
      { message: expect.stringContaining(`the change to \`${key}\``) },
    ]);
  });
});

it("finds an account's public access block destroyed, and an Azure network opened", () => {
  const block = { account_id: '1', block_public_policy: true };
  const network = (enabled) => ({ public_network_access_enabled: enabled });

  expect(count('guard-removed', 'aws_s3_account_public_access_block', block, null)).toBe(1);
  expect(count('open-to-world', 'azurerm_key_vault', network(false), network(true))).toBe(1);
  expect(count('open-to-world', 'azurerm_key_vault', null, network(true))).toBe(0);
});

describe('runs-code', () => {
  it('finds each invoked action once, with or without a base', () => {
    const address = 'action.aws_lambda_invoke.wipe';
    const parts = { action_invocations: [{ address }, { address }] };
    const source = { unprotected: [], newCode: [], versions: [], committed: [] };

    expect(found('runs-code', [], parts)).toMatchObject([{ address }]);
    expect(found('runs-code', [], parts, source)).toMatchObject([{ address }]);
  });

  it('finds a `local_command` data source, but no other of that provider', () => {
    const resources = ['local_command', 'local_file'].map((type) => ({
      address: `data.${type}.this`,
      mode: 'data',
      type,
    }));

    expect(found('runs-code', [], { configuration: { root_module: { resources } } })).toMatchObject(
      [{ address: 'data.local_command.this', attribute: 'command' }],
    );
  });
});

describe('wider-access', () => {
  const allow = (more = {}) => ({
    Effect: 'Allow',
    Action: 's3:GetObject',
    Resource: 'arn:a',
    ...more,
  });
  const text = (Statement) => JSON.stringify({ Statement });
  const anywhere = allow({ Resource: '*' });
  const anyone = allow({ Principal: { AWS: '*' } });
  const inOrganization = { Condition: { StringEquals: { 'aws:PrincipalOrgID': 'o-1' } } };
  const but = (...NotAction) => allow({ Action: undefined, NotAction });

  it.each([
    [1, 'a single statement', [], anywhere],
    [1, 'every action', [allow()], [allow({ Action: ['*'] })]],
    [1, 'every action of a service', [allow()], [allow({ Action: 's3:*' })]],
    [0, 'a family of actions', [allow()], [allow({ Action: 's3:Get*' })]],
    [
      1,
      'another action on `*`',
      [anywhere],
      [{ ...anywhere, Action: ['s3:GetObject', 'iam:PassRole'] }],
    ],
    [0, 'fewer actions on `*`', [{ ...anywhere, Action: 'S3:Get*' }], [anywhere]],
    [
      0,
      'merged statements',
      [anywhere, { ...anywhere, Action: 'a:b' }],
      [{ ...anywhere, Action: ['a:b', 's3:GetObject'] }],
    ],
    [1, 'NotAction', [allow()], [but('iam:*')]],
    [0, 'a longer NotAction', [but('iam:*')], [but('iam:*', 'kms:*')]],
    [1, 'a shorter NotAction', [but('iam:*', 'kms:*')], [but('iam:*')]],
    [1, 'a Deny turned to Allow', [{ ...anywhere, Effect: 'Deny' }], [anywhere]],
    [1, 'a condition taken away', [{ ...anywhere, ...inOrganization }], [anywhere]],
    [0, 'a condition added', [anywhere], [{ ...anywhere, ...inOrganization }]],
    [1, 'a new `*` with a condition', [], [{ ...anywhere, ...inOrganization }]],
    [0, 'anyone in an organization', [], [{ ...anyone, ...inOrganization }]],
    [
      1,
      'anyone outside it',
      [],
      [{ ...anyone, Condition: { StringNotEquals: { 'aws:PrincipalOrgID': 'o-1' } } }],
    ],
    [
      1,
      'anyone who uses TLS',
      [],
      [{ ...anyone, Condition: { Bool: { 'aws:SecureTransport': true } } }],
    ],
    [
      0,
      'the usual key policy',
      [],
      [{ ...anywhere, Action: 'kms:*', Principal: { AWS: 'arn:root' } }],
    ],
  ])('finds %i in %s', (expected, _, before, after) => {
    const sides = [before, after].map((statements) => ({ policy: text(statements) }));

    expect(count('wider-access', 'aws_iam_policy', sides[0], sides[1])).toBe(expected);
  });

  it.each([
    [1, 'aws_iam_role', null, { assume_role_policy: text(anyone) }],
    [1, 'aws_iam_role', null, { inline_policy: [{ policy: text(anywhere) }] }],
    [0, 'aws_iam_policy', null, { policy: '{ not JSON' }],
    [0, 'aws_vpc_endpoint', null, { policy: text(anyone) }],
    [
      1,
      'aws_iam_role_policy_attachment',
      null,
      { policy_arn: 'arn:aws:iam::aws:policy/AdministratorAccess' },
    ],
    [1, 'google_project_iam_member', null, { role: 'roles/owner' }],
    [1, 'azurerm_role_definition', null, { permissions: [{ actions: ['*'] }] }],
    [0, 'azurerm_role_definition', null, { permissions: [{ not_actions: ['*'] }] }],
    [1, 'kubernetes_cluster_role_v1', { rule: [{ verbs: ['get'] }] }, { rule: [{ verbs: ['*'] }] }],
    [
      0,
      'kubernetes_role',
      { rule: [{ verbs: ['*'] }] },
      { rule: [{ verbs: ['get'] }, { verbs: ['*'] }] },
    ],
  ])('finds %i in %s from %j to %j', (expected, type, before, after) => {
    expect(count('wider-access', type, before, after)).toBe(expected);
  });
});

describe('reverts-drift', () => {
  it.each([
    [1, 'a value set back', 1, 2, 1],
    [1, 'a value overwritten', 1, 2, 3],
    [0, 'a value adopted', 1, 2, 2],
    [0, 'another member changed', { a: 1, b: 1 }, { a: 2, b: 1 }, { a: 2, b: 2 }],
    [1, 'a tag taken away', null, { owner: 'me' }, null],
    [0, 'null stored as empty', null, {}, { owner: 'me' }],
    [1, 'an added item taken away', ['b'], ['a', 'b'], ['b']],
    [0, 'an added item kept beside a new one', ['c'], ['b', 'c'], ['a', 'b', 'c']],
    [1, 'a removed item brought back', ['a', 'b'], ['b'], ['a', 'b']],
    [0, 'JSON text laid out anew', '{"a":1,"b":2}', '{ "b": 2, "a": 1 }', '{"a":5}'],
    [0, 'a value that is unknown', 1, 2, undefined],
  ])('finds %i in %s', (expected, _, applied, outside, planned) => {
    const unknown = { after_unknown: { value: planned === undefined } };
    const changes = [change('a.b', { value: outside }, { value: planned }, unknown)];
    const resource_drift = [change('a.b', { value: applied }, { value: outside })];

    expect(found('reverts-drift', changes, { resource_drift })).toHaveLength(expected);
  });

  it('names a tag that was added by hand once', () => {
    const [applied, outside] = [{}, { owner: 'me' }].map((tags) => ({ tags, tags_all: tags }));
    const resource_drift = [change('aws_vpc.a', applied, outside)];

    const [finding] = found('reverts-drift', [change('aws_vpc.a', outside, applied)], {
      resource_drift,
    });

    expect(finding.message).toMatch(/: `tags_all.owner`\.$/);
  });
});

it.each([
  [0, './modules/network', undefined],
  [1, 'acme/network/aws', undefined],
  [1, 'registry.example.com/acme/network/aws//vpc', '~> 5.0'],
  [0, 'acme/network/aws', '= 5.1.2'],
  [1, 'github.com/acme/network', undefined],
  [1, 'git@example.com:acme/network.git?ref=release-2', undefined],
  [0, 'git::ssh://example.com/network//vpc?depth=1&ref=51d462976d84', undefined],
  [1, 'https://example.com/network.zip', undefined],
  [0, 's3::https://example.com/network-1.2.0.zip', undefined],
])('finds %i unpinned in the module %s %s', (expected, source, version_constraint) => {
  const root_module = { module_calls: { network: { source, version_constraint } } };

  expect(found('supply-chain', [], { configuration: { root_module } })).toHaveLength(expected);
});

it('reports what only the source shows, redacted, even with no saved plan', () => {
  const redactor = new Redactor();
  redactor.learn(['hunter2-secret']);
  const source = {
    unprotected: [{ address: 'aws_s3_bucket.logs', stillDeclared: true }],
    newCode: [{ address: 'terraform_data.setup', what: 'local-exec provisioner' }],
    versions: [
      { kind: 'provider', name: 'hashicorp/aws', before: '5.0.0', after: '6.0.0' },
      {
        kind: 'module',
        name: 'module.a',
        before: null,
        after: 'git::ssh://me:token@example.com/a',
      },
    ],
    committed: [{ path: 'hunter2-secret.tfstate', kind: 'state' }],
  };

  const findings = findHazards(null, source, redactor);

  expect(findings.map(({ rule, address, message }) => `${rule} ${address}: ${message}`)).toEqual(
    [
      'guard-removed aws_s3_bucket.logs: `prevent_destroy` is taken away',
      'runs-code terraform_data.setup: The local-exec provisioner is new or changed',
      'supply-chain (redacted).tfstate: A state file is committed',
      'supply-chain hashicorp/aws: The provider changes from `5.0.0` to `6.0.0`',
      'supply-chain module.a: The module is new, at `git::ssh://example.com/a`',
    ].map((start) => expect.stringContaining(start)),
  );
});

it('quotes nothing under a sensitivity mask, whichever side has it', () => {
  const policy = JSON.stringify({ Statement: { Effect: 'Allow', Action: 'svc:*', Resource: 'a' } });
  const ingress = [{ protocol: 'tcp', from_port: 4321, to_port: 4321, cidr_blocks: ['::/0'] }];
  const applied = { tags: { tagkey: 'tagold' }, size: 'sizeold' };
  const before = { tags: { tagkey: 'tagnew' }, size: 'sizenew', deletion_protection: 'ACTIVE' };
  const after = { ...applied, deletion_protection: 'INACTIVE', policy, ingress };
  /** What the findings show of each place while it is not marked. */
  const places = [
    [{ tags: true }, ['tagkey', 'tagold', 'tagnew']],
    [{ tags: { tagkey: true } }, ['tagold', 'tagnew']],
    [{ size: true }, ['sizeold', 'sizenew']],
    [{ deletion_protection: true }, ['INACTIVE']],
    [{ policy: true }, ['svc:*']],
    [{ ingress: true }, ['4321', '::/0']],
    [{ ingress: [{ from_port: true }] }, ['4321']],
    [{ ingress: [{ cidr_blocks: [true] }] }, ['::/0']],
    [true, ['tagkey', 'sizeold', 'INACTIVE', 'svc:*', '4321']],
  ];
  const textWith = (before_sensitive, after_sensitive) => {
    const masks = { before_sensitive, after_sensitive };
    const forced = { actions: ['delete', 'create'], replace_paths: [['tags', 'tagkey']] };
    const plan = planOf({
      resource_changes: [change('aws_security_group.a', before, after, { ...masks, ...forced })],
      resource_drift: [
        change('aws_security_group.a', applied, { ...before, deletion_protection: null }),
      ],
    });
    return JSON.stringify(findHazards(plan, null, new Redactor()));
  };
  const place = fc.constantFrom([false, []], ...places);

  for (const word of places.flatMap(([, words]) => words)) expect(textWith({}, {})).toContain(word);
  fc.assert(
    fc.property(place, place, ([maskBefore, hiddenBefore], [maskAfter, hiddenAfter]) => {
      const text = textWith(maskBefore, maskAfter);
      for (const word of [...hiddenBefore, ...hiddenAfter]) expect(text).not.toContain(word);
    }),
    { numRuns: 200 },
  );
});

it('takes values of any shape', () => {
  const keys = fc.constantFrom('name', 'policy', 'ingress', 'cidr_blocks', 'acl', 'Statement', '0');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        null,
        true,
        0,
        '',
        '*',
        '0.0.0.0/0',
        '{"Statement":[null,{"Effect":"Allow"}]}',
      ),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const changes = fc
    .array(fc.tuple(value, value, value, value), { maxLength: 4 })
    .map((sides) =>
      sides.map(([before, after, after_unknown, after_sensitive], index) =>
        change(`aws_security_group.a[${index}]`, before, after, { after_unknown, after_sensitive }),
      ),
    );

  fc.assert(
    fc.property(changes, changes, (resource_changes, resource_drift) => {
      const plan = planOf({ resource_changes, resource_drift });
      expect(() => findHazards(plan, null, new Redactor())).not.toThrow();
    }),
  );
});

it.each([
  ['Every resource renamed', 100],
  ['Identical resources renamed', 100],
  ['Deletes and creates, nearly alike but unrelated', 0],
  ['The first item of one list removed', 1],
])('reads each resource as often in a large plan as in a small one: %s', (name, expected) => {
  const run = (size) => {
    const plan = LARGE_PLANS[name](size);
    let reads = 0;
    const counter = { get: (target, key) => (reads++, target[key]) };
    plan.resource_changes = plan.resource_changes.map(
      (one) => new Proxy({ ...one, change: new Proxy(one.change, counter) }, counter),
    );
    const rules = findHazards(plan, null, new Redactor()).map(({ rule }) => rule);
    return { each: reads / size, paired: rules.filter((rule) => /rename|shift/.test(rule)).length };
  };

  const [small, large] = [run(40), run(200)];

  expect(large.paired).toBe(expected);
  expect(large.each / small.each).toBeLessThan(1.1);
});
