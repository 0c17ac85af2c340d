import { describe, expect, it } from 'vitest';
import type { Value } from '../api/types';
import { editsFor } from './edits';
import type { DriftFinding } from './types';

const known = (text: string): Value => ({ kind: 'known', text });

function finding(found: Record<string, Value>, more: Partial<DriftFinding> = {}): DriftFinding {
  const before = known('"before"');
  return {
    address: 'aws_instance.web',
    cause: 'outside',
    gone: false,
    action: 'update',
    follows: null,
    pull: null,
    attributes: Object.entries(found).map(([path, actual]) => ({
      path,
      actual,
      recorded: before,
      configured: path === 'id' ? { kind: 'unknown' } : before,
    })),
    attributesOmitted: 0,
    ...more,
  };
}

describe('the edits for a change made by hand', () => {
  const changed = finding({
    instance_type: known('"t3.large"'),
    'tags.Name': known('"web"'),
    'tags["cost centre"]': { kind: 'absent' },
    'tags_all.Name': known('"web"'),
    'ingress[1].from_port': known('22'),
    'ingress[1].cidr_blocks[0]': known('"10.0.0.0/8"'),
    id: known('"i-1"'),
  });

  it('accepts each new value in its place, and leaves out what the provider works out', () => {
    expect(editsFor(changed).accept?.code).toBe(`resource "aws_instance" "web" {
  instance_type = "t3.large"
  tags = {
    # …
    Name = "web"
    # remove "cost centre"
  }
  ingress { # block 2
    from_port = 22
    cidr_blocks = [
      # …
      "10.0.0.0/8", # item 1
    ]
  }
}`);
  });

  it('ignores keys of a map one by one, and a list as a whole', () => {
    const { ignore } = editsFor(changed);

    expect(ignore?.code).toContain(
      'ignore_changes = [instance_type, tags["Name"], tags["cost centre"], ingress]',
    );
    expect(ignore?.notes).toEqual(['A list or set is ignored as a whole.']);
  });

  it.each([
    ['marked', 'password', { kind: 'sensitive' } as const],
    ['partly redacted', 'password', known('"postgres://app:(redacted)@db"')],
    ['partly marked', 'password', known('{ postgres = (sensitive value) }')],
    ['cut short', 'password', known('"postgres… (12 more characters)')],
    ['under a secret key', 'password["(redacted)"]', known('"postgres"')],
  ])('offers nothing to paste for a value that is %s', (_, path, value) => {
    const { accept, ignore } = editsFor(finding({ [path]: value }));

    expect(accept?.code).toContain('# set password to its present value');
    expect(accept?.code).not.toContain('postgres');
    expect(ignore?.code).toContain('ignore_changes = [password]');
  });

  it('keeps a value from being read as a template, and its lines from being trimmed', () => {
    const { accept } = editsFor(
      finding({ name: known('"${file(x)} %{if}"'), script: known('<<-EOT\n  a \\b ${HOME}\nEOT') }),
    );

    expect(accept?.code).toContain('name = "$${file(x)} %%{if}"');
    expect(accept?.code).toContain('script = <<EOT\n  a \\b $${HOME}\nEOT\n}');
  });

  it('names the module, and warns that all instances change', () => {
    const address = 'module.app["a.b"].module.vm.aws_instance.web["x"]';
    const { accept } = editsFor(finding({ ami: known('"b"') }, { address }));

    expect(accept?.instruction).toContain('the source of `module.app["a.b"].module.vm`');
    expect(accept?.code).toContain('resource "aws_instance" "web" {');
    expect(accept?.notes[0]).toContain('more than `["x"]`');
  });

  it('accepts a deletion by deleting the block, and cannot ignore one', () => {
    expect(editsFor(finding({}, { gone: true }))).toMatchObject({
      accept: { instruction: expect.stringContaining('Delete `resource "aws_instance" "web"`') },
      ignore: null,
    });
  });

  it.each<Partial<DriftFinding>>([
    { cause: 'unapplied' },
    { follows: 'aws_vpc.main' },
    { address: 'output.ip' },
    { address: 'data.aws_ami.base' },
  ])('has none for %o', (more) => {
    expect(editsFor(finding({ ami: known('"b"') }, more))).toEqual({ accept: null, ignore: null });
  });
});
