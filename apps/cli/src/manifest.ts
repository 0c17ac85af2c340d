import { readFileSync } from 'node:fs';

// This file runs from dist/apps/cli/src.
export const MANIFEST: { version: string; description: string } = JSON.parse(
  readFileSync(new URL('../../../../package.json', import.meta.url), 'utf8'),
);
