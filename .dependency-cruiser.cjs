/** The server's features. Each may import those below it, and those beside it without a cycle. */
const SERVER_LAYERS = {
  'ways-in': [
    'webhooks',
    'gateway',
    'reconciler',
    'merge-queue',
    'drift',
    'api',
    'atlantis-api',
    'audit-api',
    'sign-in',
    'console',
    'metrics',
    'retention',
    'backup',
    'master-keys',
  ],
  conversation: ['commands', 'reports'],
  'use-cases': ['planning', 'applying'],
  records: [
    'proposals',
    'drift-fixes',
    'locks',
    'approvals',
    'plans',
    'runs',
    'state',
    'run-tokens',
    'identity',
    'projects',
    'repositories',
    'logs',
    'freeze',
    'teams',
    'notifications',
    'policies',
    'hooks',
  ],
  ground: [
    'auth',
    'audit',
    'inbox',
    'outbox',
    'budget',
    'database',
    'vault',
    'health',
    'fleet',
    'common',
  ],
};

const SERVER_ROOT_FILE = '^apps/server/src/[^/]+$';
const CONSOLE = '^apps/web/';
const ADAPTER = '^libs/forge/src/(github|gitea|gitlab)/';

const features = (names) => `^apps/server/src/(${names.join('|')})/`;
const packages = (...names) => `(^|/)node_modules/(${names.join('|')})/`;
const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

const layers = Object.values(SERVER_LAYERS);
const layerRules = Object.keys(SERVER_LAYERS).map((name, index) =>
  rule(
    `server-${name}-import-downward`,
    'News travels up as an outbox message, not as an import.',
    { path: features(layers[index]) },
    { path: [SERVER_ROOT_FILE, ...layers.slice(0, index).map(features)] },
  ),
);

module.exports = {
  forbidden: [
    rule('no-cycles', 'Move what both need into a file of its own.', {}, { circular: true }),
    rule('imports-resolve', 'There is no such file or package.', {}, { couldNotResolve: true }),
    rule('only-shipped-code', 'Test support is not in a release.', {}, { path: '^test/' }),
    rule(
      'only-shipped-packages',
      'A release has only the `dependencies` of package.json.',
      { pathNot: CONSOLE },
      { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'console-knows-only-the-api',
      'The console is a bundle of its own files and of packages, and talks to /api/v1.',
      { path: CONSOLE },
      { pathNot: [CONSOLE, '(^|/)node_modules/'] },
    ),
    rule('libs-import-no-apps', 'A library knows no app.', { path: '^libs/' }, { path: '^apps/' }),
    rule(
      'apps-meet-only-in-cli',
      'Server and worker talk through the RunGateway of libs/core.',
      { path: '^apps/([^/]+)/', pathNot: '^apps/cli/' },
      { path: '^apps/', pathNot: '^apps/$1/' },
    ),
    rule(
      'worker-reaches-no-database',
      'A worker holds nothing lasting.',
      { path: '^apps/worker/' },
      { path: packages('typeorm', '@nestjs/typeorm', 'better-sqlite3', 'pg'), reachable: true },
    ),
    rule(
      'worker-reaches-no-forge',
      'A worker holds no forge token.',
      { path: '^apps/worker/' },
      { path: '^libs/forge/', reachable: true },
    ),
    rule(
      'server-runs-no-repository-code',
      "Engines and custom steps run only in a worker's sandbox.",
      { path: '^apps/server/' },
      { path: '^libs/(sandbox|engine)/', reachable: true },
    ),
    rule(
      'only-queue-knows-nest',
      'A library is plain TypeScript.',
      { path: '^libs/', pathNot: '^libs/queue/' },
      { path: packages('@nestjs') },
    ),
    rule(
      'core-does-no-io',
      'libs/core holds words and decisions, which take facts and fetch none.',
      { path: '^libs/core/' },
      { pathNot: ['^libs/core/', '^(node:)?(crypto|path|stream|util)$', packages('zod')] },
    ),
    rule(
      'forges-stay-behind-their-interface',
      'Use the Forge interface; only the top of libs/forge chooses an adapter.',
      { pathNot: [ADAPTER, '^libs/forge/src/[^/]+$'] },
      { path: ADAPTER },
    ),
    rule(
      'adapters-stay-apart',
      'Put what two adapters share in libs/forge/src/common.',
      { path: ADAPTER },
      { path: ADAPTER, pathNot: '^libs/forge/src/$1/' },
    ),
    rule(
      'forge-clients-stay-in-their-adapter',
      "A forge's client library is its adapter's business.",
      { pathNot: '^libs/forge/src/github/' },
      { path: packages('@octokit') },
    ),
    ...layerRules,
    {
      ...rule(
        'server-features-have-no-cycles',
        'Of two features side by side, only one may import the other.',
        { path: '^apps/server/src/[^/]+$' },
        { circular: true },
      ),
      scope: 'folder',
    },
    rule(
      'server-features-have-a-layer',
      'Add the new folder to SERVER_LAYERS in .dependency-cruiser.cjs.',
      {},
      { path: '^apps/server/src/[^/]+/', pathNot: features(layers.flat()) },
    ),
  ],
  options: {
    doNotFollow: { path: ['node_modules', '^test/'] },
    exclude: { path: '\\.spec\\.ts$' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['app-source', 'import', 'node', 'default', 'types'],
      mainFields: ['main', 'types'],
    },
  },
};
