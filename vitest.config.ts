import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const UNIT = '{apps,libs}/**/*.spec.ts';
const WITH_RIGS = 'test/**/*.spec.ts';
const SLOW = '{apps,libs,test}/**/*.slow.spec.ts';

/** The end-to-end suites that do not look into one machine's data dir or process. */
const ON_A_CLUSTER = [
  'main-loop',
  'approvals',
  'two-people.slow',
  'console-actions.slow',
  'gate-readiness.slow',
  'gate-staleness',
  'gate-state',
  'locks.slow',
  'after-merge.slow',
].map((name) => `test/e2e/${name}.spec.ts`);

const LONG = /\/test\/(?:property\/promise|browser\/|faults\/faults|forge\/contract|e2e\/)/;

/** Vitest goes by file size, and so would leave some of the longest suites to run last and alone. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId, project }: TestSpecification) => {
      if (project.name === 'unit') return 3;
      return LONG.test(moduleId) ? Number(moduleId.includes('/test/e2e/')) : 2;
    };
    return files.toSorted((a, b) => rank(a) - rank(b));
  }
}

const resolve = { conditions: ['app-source'] };

const shared = {
  // Test files are outside tsconfig.json, so the decorator settings are repeated for them.
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  ssr: { resolve },
  // The global set-up is loaded in an environment of its own.
  environments: { __vitest__: { resolve } },
};

const project = (name: string, include: string[], exclude: string[] = []) => ({
  ...shared,
  test: {
    name,
    include,
    exclude: ['**/node_modules/**', ...exclude],
    // Loading the server anew for each file would take longer than the unit tests do.
    isolate: name !== 'unit',
    provide: { scaled: name === 'scaled' },
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

export default defineConfig(({ mode }) => ({
  ...shared,
  test: {
    projects:
      mode === 'slow'
        ? [project('single', [SLOW]), project('scaled', ON_A_CLUSTER.slice(1))]
        : [
            project('unit', [UNIT], [SLOW]),
            project('single', [WITH_RIGS], [SLOW]),
            project('scaled', ON_A_CLUSTER.slice(0, 1)),
          ],
    globalSetup: ['test/support/install-tools.ts'],
    sequence: { sequencer: LongFirst },
    maxWorkers: 2,
  },
}));
