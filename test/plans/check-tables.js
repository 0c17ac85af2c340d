// Checks that the real providers have every type and attribute in the hazard rules' tables:
// `npm run build && node test/plans/check-tables.js`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureTools } from '#cli/demo/tools/ensure-tools';
import { CLOUDS } from '#review/hazards/clouds/knowledge';
import { condaEnvironment } from './conda-environment.js';
import { Workspace } from './workspace.js';

const PROVIDERS = ['aws=6.46.0', 'google=7.33.0', 'azurerm=4.74.0', 'kubernetes=3.1.0'];

const schemas = await readSchemas();
const claims = CLOUDS.flatMap((cloud) => claimsOf(cloud).map((claim) => [cloud.prefix, claim]));
const faults = claims.flatMap(([prefix, { types, path }]) => {
  if (types) {
    const wrong = types.filter((type) => !has(schemas[prefix + type], path));
    return wrong.map((type) => `${prefix}${type} ${path}`);
  }
  const all = Object.keys(schemas).filter((type) => type.startsWith(prefix));
  return all.some((type) => has(schemas[type], path)) ? [] : `${prefix}* ${path}`;
});
for (const fault of faults) console.error(`Not in the provider: ${fault}`);
console.log(`${claims.length} entries, ${faults.length} faults`);
process.exitCode = faults.length > 0 ? 1 : 0;

async function readSchemas() {
  const { terraform } = await ensureTools({ required: ['terraform'], report: console.error });
  const prefix = condaEnvironment(PROVIDERS.map((name) => `terraform-provider-${name}`));
  const dir = mkdtempSync(join(tmpdir(), 'planlock-schemas-'));
  try {
    const mirrors = [join(prefix, 'plugins')];
    const workspace = new Workspace({ name: 'schemas', program: terraform, dir, mirrors });
    await workspace.checkOut('after');
    const providers = JSON.parse(await workspace.run('providers', 'schema', '-json'));
    const types = Object.values(providers.provider_schemas).map((one) => one.resource_schemas);
    return Object.assign({}, ...types);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Each says that `types`, or else some type of the provider, have `path`. */
function claimsOf(cloud) {
  const at = (types, ...paths) => paths.map((path) => ({ types, path }));
  const names = [cloud.uniqueNames, cloud.globalNames].flatMap(Object.entries);
  return [
    ...[...Object.values(cloud.holders), cloud.storagePolicies].flatMap((types) => at(types, '')),
    ...names.flatMap(([paths, types]) => at(types, ...paths.split(' '))),
    ...at(undefined, ...cloud.scope),
    ...['keptBy', 'guards', 'overrides', 'exposures', 'wildcards', 'targets', 'policies'].flatMap(
      (table) => cloud[table],
    ),
    ...cloud.guardResources.flatMap(({ types, subject, when }) =>
      at(types, subject, when?.path ?? ''),
    ),
    ...cloud.ingress.flatMap(({ types, rules, sources, unless = [], traffic = {} }) => {
      const { blocks = '', protocol, from, to, ranges = [] } = traffic;
      const flows = [protocol, from, to, ...ranges]
        .filter(Boolean)
        .map((path) => `${blocks}.${path}`);
      const paths = [...sources, ...unless.map(({ path }) => path), ...flows];
      return at(types, ...paths.map((path) => `${rules}.${path}`));
    }),
  ];
}

function has(schema, path) {
  const steps = path.split('.').filter(Boolean);
  return Boolean(steps.reduce((node, key) => node && membersOf(node)?.[key], schema));
}

/** Of a block, an attribute or a type such as `["set", ["object", {...}]]`. */
function membersOf(node) {
  if (Array.isArray(node)) return node[0] === 'object' ? node[1] : membersOf(node[1]);
  if (node.block) return { ...node.block.attributes, ...node.block.block_types };
  return node.type ? membersOf(node.type) : node.nested_type?.attributes;
}
