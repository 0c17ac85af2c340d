import { expect, it } from 'vitest';
import { isDestroyPlan, isPartialPlan, parsePlanArgs, varFilesOf } from './plan-args.js';

const parse = (line) => parsePlanArgs(line.split(' '));

it('makes one word of each argument', () => {
  expect(parse('-target a.b --var x=-out -destroy=true -refresh=0 -parallelism 4')).toEqual([
    '-target=a.b',
    '-var=x=-out',
    '-destroy',
    '-refresh=false',
    '-parallelism=4',
  ]);
});

it.each(['-out', '-state', '-state-out', '-chdir', '-lock', '-json', '-generate-config-out'])(
  'refuses %s by name, however it is written',
  (name) => {
    for (const line of [`${name}=x`, `-${name} x`, `-destroy ${name}`]) {
      expect(() => parse(line)).toThrow(`\`${name}\` is not allowed`);
    }
  },
);

it.each([
  ['-target', 'needs a value'],
  ['-target -out=x', 'needs a value'],
  ['-var x', 'NAME=VALUE'],
  ['-var x=\u0000', 'control characters'],
  ['-var-file=/etc/x', 'a file in the repository'],
  ['-var-file ~/x', 'a file in the repository'],
  ['-parallelism=0', 'from 1 to 256'],
  ['-destroy=maybe', '`true` or `false`'],
  ['-destroy ../other', '`../other` is not allowed'],
  ['-taget=a.b', 'Did you mean `-target`?'],
])('refuses %j', (line, expected) => {
  expect(() => parse(line)).toThrow(expected);
});

it.each([
  ['-target=a.b', true, false],
  ['-exclude=a.b', true, false],
  ['-refresh-only', true, false],
  ['-refresh-only -refresh-only=false', false, false],
  ['-replace=a.b -var x=-destroy', false, false],
  ['-destroy=false --destroy=T', false, true],
  ['-destroy -destroy=false', false, false],
])('knows whether %s is partial, and whether it destroys', (line, partial, destroys) => {
  expect([isPartialPlan(parse(line)), isDestroyPlan(parse(line))]).toEqual([partial, destroys]);
});

it('tells var files in the checkout from those that leave it', () => {
  const args = parse('-var-file a.tfvars -var-file ../b.tfvars -var-file x/../../../c.tfvars');
  expect(varFilesOf([...args, '-var-file=/d'], 'app')).toEqual({
    inside: ['app/a.tfvars', 'b.tfvars'],
    outside: ['x/../../../c.tfvars', '/d'],
  });
});
