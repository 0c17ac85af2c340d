import { defineConfig } from 'vitest/config';

const SLOW = '{apps,libs,test}/**/*.slow.spec.ts';
const resolve = { conditions: ['app-source'] };

export default defineConfig(({ mode }) => ({
  // Test files are outside tsconfig.json, so the decorator settings are repeated for them.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  ssr: { resolve },
  // The global set-up is loaded in an environment of its own.
  environments: { __vitest__: { resolve } },
  test: {
    include: mode === 'slow' ? [SLOW] : ['{apps,libs,test}/**/*.spec.ts'],
    exclude: mode === 'slow' ? ['**/node_modules/**'] : ['**/node_modules/**', SLOW],
    globalSetup: ['test/support/install-tools.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
  },
}));
