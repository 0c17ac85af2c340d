import fc from 'fast-check';
import { expect, it } from 'vitest';
import { subjectOf, subjectProblem } from './claims.js';

const place = (dir, workspace = 'default') => ({ repoId: 'github.com/acme/infra', dir, workspace });

it('spells ordinary names as they are', () => {
  expect(subjectOf(place('prod/eu-west_1.app'), 'plan')).toBe(
    'repo:github.com/acme/infra:dir:prod/eu-west_1.app:workspace:default:phase:plan',
  );
});

it('escapes separators, wildcards and the escape itself', () => {
  expect(subjectOf(place('a:workspace:w:phase:apply', '*?,%3A é'), 'plan')).toBe(
    'repo:github.com/acme/infra:dir:a%3Aworkspace%3Aw%3Aphase%3Aapply:workspace:%2A%3F%2C%253A%20%C3%A9:phase:plan',
  );
});

it('gives back exactly its four values, whatever a pull has named', () => {
  const piece = fc.oneof(
    fc.constantFrom(':', ':phase:apply', '%3A', '\n'),
    fc.string({ unit: 'binary' }),
  );
  const name = fc.array(piece).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(name, name, name, (repoId, dir, workspace) => {
      const subject = subjectOf({ repoId, dir, workspace }, 'plan');
      expect(subject).toMatch(/^[\w./%:-]+$/);
      expect(subject.split(':').map(decodeURIComponent)).toEqual([
        'repo',
        repoId,
        'dir',
        dir,
        'workspace',
        workspace,
        'phase',
        'plan',
      ]);
    }),
  );
});

it('refuses a project whose apply would have too long a subject', () => {
  const room = 255 - subjectOf(place(''), 'apply').length;
  expect(subjectProblem(place('d'.repeat(room)))).toBeNull();
  expect(subjectProblem(place('d'.repeat(room + 1)))).toContain('256 characters');
});
