import { AWS } from './aws.js';
import { AZURE } from './azure.js';
import { NOTHING, type Cloud, type Scoped } from './cloud.js';
import { GOOGLE } from './google.js';
import { KUBERNETES } from './kubernetes.js';

const LOCAL: Cloud = {
  ...NOTHING,
  prefix: 'local_',
  globalNames: { filename: ['file', 'sensitive_file'] },
};
const OTHER: Cloud = { ...NOTHING, prefix: '' };

export const CLOUDS = [AWS, GOOGLE, AZURE, KUBERNETES];

export type Knowledge = ReturnType<typeof lookUp>;

const known = new Map<string, Knowledge>();

/** What the tables say of a resource's type. */
export function knowledgeOf({ type = '' }: { type?: string | undefined }): Knowledge {
  const cloud = [...CLOUDS, LOCAL].find(({ prefix }) => type.startsWith(prefix));
  const key = cloud ? type : '';
  const knowledge = known.get(key) ?? lookUp(cloud ?? OTHER, key.slice(cloud?.prefix.length));
  known.set(key, knowledge);
  return knowledge;
}

function lookUp(cloud: Cloud, type: string) {
  const keyIn = (table: Record<string, string[]>) =>
    Object.keys(table).find((key) => table[key]?.includes(type));
  const entriesOf = <Entry>(table: Scoped<Entry>[]) =>
    table.filter(({ types, except }) => (types?.includes(type) ?? true) && !except?.includes(type));
  const globalName = keyIn(cloud.globalNames);
  return {
    holds: keyIn(cloud.holders),
    keptBy: entriesOf(cloud.keptBy),
    name: (globalName ?? keyIn(cloud.uniqueNames))?.split(' ') ?? [],
    scope: globalName === undefined ? cloud.scope : [],
    guards: entriesOf(cloud.guards),
    overrides: entriesOf(cloud.overrides),
    asGuard: cloud.guardResources.find(({ types }) => types.includes(type)),
    ingress: cloud.ingress.filter(({ types }) => types.includes(type)),
    exposures: entriesOf(cloud.exposures),
    wildcards: entriesOf(cloud.wildcards),
    targets: entriesOf(cloud.targets).map(({ path }) => path),
    policies: entriesOf(cloud.policies).map(({ path }) => path),
    hasStoragePolicy: cloud.storagePolicies.includes(type),
  };
}
