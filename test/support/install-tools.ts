import type { TestProject } from 'vitest/node';
import { ensureTools, type Tools } from '#cli/demo/tools/ensure-tools';
import { thisHost } from '#cli/demo/tools/host';
import { UserError } from '#core/errors';
import { ensureChromium } from './chromium.js';
import { installPrograms, type TestProgram } from './programs.js';

/** What `npm test` uses. The slow tests install their further programs as they ask for them. */
const PREFETCHED: TestProgram[] = [
  'postgres',
  'redis-server',
  'weed',
  'conftest',
  'helm',
  'docker-compose',
];

declare module 'vitest' {
  interface ProvidedContext {
    tools: Tools<'gitea' | 'tofu' | 'terraform', 'bwrap'> & { chromium: string };
  }
}

export default async function installTools(project: TestProject) {
  const required = ['gitea', 'tofu', 'terraform'] as const;
  const report = (line: string) => console.error(line);
  try {
    const tools = await ensureTools({
      required: process.platform === 'linux' ? [...required, 'bwrap'] : required,
      report,
    });
    project.provide('tools', { ...tools, chromium: await ensureChromium(thisHost(report)) });
    await installPrograms(thisHost(report), PREFETCHED);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // Thrown on, the remedy would be buried under a stack and "No test files found".
    report(error.message);
    process.exit(1);
  }
}
