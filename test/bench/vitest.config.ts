import { defineConfig } from 'vitest/config';
import tests from '../../vitest.config.js';

// Vitest only runs the measurement, as the rigs need its TypeScript and its programs.
export default defineConfig((env) => {
  const base = tests(env);
  const test = {
    projects: undefined,
    hookTimeout: 180_000,
    include: ['console', 'review', 'isolate', 'plans', 'load'].map(
      (name) => `test/bench/${name}.ts`,
    ),
    testTimeout: 3_600_000,
    disableConsoleIntercept: true,
  };
  return { ...base, test: { ...base.test, ...test } };
});
