import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Test files are outside tsconfig.json, so the decorator settings are repeated for them.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  ssr: { resolve: { conditions: ['app-source'] } },
  test: {
    include: ['{apps,libs,test}/**/*.spec.ts'],
    exclude: ['**/node_modules/**', '**/*.slow.spec.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
  },
});
