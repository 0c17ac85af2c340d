import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig((env) => {
  const config = base(env);
  const include = ['test/upgrade/record-release.ts'];
  return {
    ...config,
    test: { ...config.test, projects: undefined, include, testTimeout: 600_000 },
  };
});
