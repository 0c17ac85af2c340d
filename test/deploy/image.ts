import { readFileSync } from 'node:fs';
import { inRepo } from './run.js';

const dockerfile = readFileSync(inRepo('Dockerfile'), 'utf8');

/** The Dockerfile's `ENV` or `ARG` lines that have a value. */
export function imageVariables(instruction: 'ENV' | 'ARG'): Record<string, string> {
  const lines = dockerfile.matchAll(new RegExp(`^${instruction} (\\w+)=(.*)$`, 'gm'));
  return Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
}
