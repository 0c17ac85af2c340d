import { defineConfig } from 'vite';

export default defineConfig({
  // Relative to the <base> that the server writes, so that one build serves any path prefix.
  base: './',
  build: {
    outDir: '../../dist/apps/web',
    emptyOutDir: true,
    chunkSizeWarningLimit: 800,
    license: { fileName: 'third-party-licenses.md' },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
