// These bytes were written by an earlier release. Add new formats; never change these.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { openBuffer } from './cipher.js';
import { KeyRing } from './key-ring.js';

const key = { keyBase64: Buffer.alloc(32, 1).toString('base64'), context: 'acme/infra#1' };

it('opens data of format 1', () => {
  const sealed =
    'UExTRUFMAY4O2kRE/zP2O+XeKW3u+lEGvEfmy8fUysSRgb9j3wQBjxbmivCCggMvasHu5FBH8fLr1GBHaEJN+9y1Jd0=';

  expect(openBuffer(Buffer.from(sealed, 'base64'), key).toString()).toBe('a sealed plan');
});

it('opens data of format 1 that spans segments', () => {
  const sealed = readFileSync(new URL('fixtures/format-1-two-segments.bin', import.meta.url));

  expect(openBuffer(sealed, key).equals(Buffer.alloc(65_540, 'plan'))).toBe(true);
});

it('unwraps a key of format 1', () => {
  const wrapped =
    'v1.c47ce56c06298561.UExTRUFMAZUgYzU0ahav7qnzvJcSD9zs4J1Hqqene1yUf0l1UI0DQs68Vr0nXyr8ZdMDqMOBpy4xQtN1vEF_ESu0t4PGNjDJ7q59S3ZaHDG_1jpTPo8Y';

  expect(new KeyRing([Buffer.alloc(32, 2)]).unwrap(wrapped, key.context)).toEqual(key);
});
