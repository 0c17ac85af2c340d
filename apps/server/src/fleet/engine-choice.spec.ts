import { expect, it } from 'vitest';
import { chooseEngine } from './engine-choice.js';

const INSTALLED = [
  { name: 'terraform', version: '1.9.0' },
  { name: 'opentofu', version: '1.8.0' },
  { name: 'terraform', version: '1.10.5' },
  { name: 'terraform', version: '0.12.31' },
];

function choose({ declared, defaults, file, tofuFile, required = [], ...rest }: any) {
  const need = (path, constraint) => ({
    file: constraint === undefined ? null : { path, constraint },
    requiredVersions: required,
  });
  const { name, version, constraint, problem }: any = chooseEngine({
    declared: { name: null, version: null, ...declared },
    defaults: { name: null, version: null, ...defaults },
    needs: {
      terraform: need('.terraform-version', file),
      opentofu: need('.opentofu-version', tofuFile),
    },
    installed: INSTALLED,
    downloads: true,
    ...rest,
  });
  return problem ?? `${name} ${version ?? `newest of ${constraint}`}`;
}

it.each([
  [{}, 'terraform 1.9.0'],
  [{ defaults: { version: '1.7.0' } }, 'terraform 1.7.0'],
  [{ defaults: { version: '1.7.0' }, declared: { name: 'opentofu' } }, 'opentofu 1.8.0'],
  [{ defaults: { version: '1.7.0' }, required: ['>= 1.8'] }, 'terraform 1.9.0'],
  [{ required: ['>= 1.0'] }, 'terraform 1.9.0'],
  [{ required: ['>= 1.0', '~> 1.10'] }, 'terraform 1.10.5'],
  [{ required: ['~> 1.11'] }, 'terraform newest of ~> 1.11'],
  [{ required: ['~> 1.11', '1.11.2'] }, 'terraform 1.11.2'],
  [{ required: ['soon'] }, 'terraform 1.9.0'],
  [{ required: ['>= 1.0'], file: '1.5.7' }, 'terraform 1.5.7'],
  [{ required: ['!= 1.5.7'], file: '~> 1.5.0' }, 'terraform newest of ~> 1.5.0, != 1.5.7'],
  [{ required: ['~> 1.10'], file: '' }, 'terraform 1.10.5'],
  [{ file: '1.5.7', declared: { version: '1.6.0' } }, 'terraform 1.6.0'],
  [{ tofuFile: '1.7.0' }, 'opentofu 1.7.0'],
  [{ tofuFile: '1.7.0', defaults: { name: 'terraform' } }, 'terraform 1.9.0'],
  [{ file: '1.5.7', installed: [INSTALLED[1]] }, 'opentofu 1.8.0'],
  [{ installed: [INSTALLED[3]] }, 'terraform 0.12.31'],
])('for %j chooses %s', (facts, expected) => {
  expect(choose(facts)).toBe(expected);
});

it.each([
  [{ file: 'ref:main' }, '`ref:main` (from `.terraform-version`), which is not a version'],
  [{ file: '1.5.7', downloads: false }, 'Installed: 1.9.0, 1.10.5, 0.12.31. Put such a version'],
  [{ declared: { version: '0.13.7' } }, '0.13.7 is older than 1.0.0'],
  [{ required: ['< 1'] }, '0.12.31 is older than 1.0.0'],
  [{ declared: { name: 'opentofu' }, installed: [] }, 'needs OpenTofu, which is not installed'],
])('for %j has no engine', (facts, message) => {
  expect(choose(facts)).toContain(message);
});
