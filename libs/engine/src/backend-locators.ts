import { isTree, memberOf } from '#core/json';
import { looksSecret } from '#review/secret-names';

export interface Backend {
  type: string;
  config: unknown;
}

/** The settings that say where a state is, each with the variables that stand in for it. */
const LOCATORS: Record<string, Record<string, string[]>> = {
  azurerm: { storage_account_name: [], container_name: [], key: [] },
  cloud: {
    hostname: ['TF_CLOUD_HOSTNAME'],
    organization: ['TF_CLOUD_ORGANIZATION'],
    'workspaces.name': [],
  },
  consul: { address: ['CONSUL_HTTP_ADDR'], datacenter: [], path: [] },
  cos: { bucket: [], prefix: [], key: [] },
  gcs: { bucket: [], prefix: [], storage_custom_endpoint: ['GOOGLE_STORAGE_CUSTOM_ENDPOINT'] },
  http: { address: ['TF_HTTP_ADDRESS'] },
  kubernetes: {
    host: ['KUBE_HOST'],
    config_context: ['KUBE_CTX'],
    namespace: ['KUBE_NAMESPACE'],
    secret_suffix: [],
  },
  oci: { namespace: [], bucket: [], key: [] },
  oss: { bucket: [], prefix: [], key: [] },
  pg: {
    conn_str: ['PG_CONN_STR'],
    host: ['PGHOST'],
    port: ['PGPORT'],
    database: ['PGDATABASE'],
    schema_name: ['PG_SCHEMA_NAME'],
    table_name: ['PG_TABLE_NAME'],
  },
  remote: { hostname: [], organization: [], 'workspaces.name': [], 'workspaces.prefix': [] },
  s3: {
    bucket: [],
    key: [],
    workspace_key_prefix: [],
    endpoint: [],
    'endpoints.s3': ['AWS_ENDPOINT_URL_S3', 'AWS_S3_ENDPOINT', 'AWS_ENDPOINT_URL'],
  },
};

/** What tells this backend's state from any other, and stays the same when credentials change. */
export function locatorsOf(backend: Backend, env: Record<string, string>): Record<string, string> {
  const locators: Record<string, string> = {};
  for (const [key, variables] of Object.entries(LOCATORS[backend.type] ?? guessLocators(backend))) {
    const configured = key.split('.').reduce(memberOf, backend.config);
    const value = [configured, ...variables.map((name) => env[name])].find(Boolean);
    if (typeof value === 'string') locators[key] = withoutCredentials(key, value);
  }
  return locators;
}

function guessLocators({ config }: Backend): Record<string, string[]> {
  const keys = Object.keys(isTree(config) ? config : {});
  const locating = keys.filter((key) => key === 'key' || !looksSecret(key));
  return Object.fromEntries(locating.map((key) => [key, []]));
}

function withoutCredentials(key: string, value: string): string {
  if (value.includes('://') && URL.canParse(value)) {
    const url = new URL(value);
    const query = [...url.searchParams].filter(
      ([name]) => name === 'key' || !(looksSecret(name) || /^(?:user|ssl)/.test(name)),
    );
    return `${url.host}${url.pathname}?${new URLSearchParams(query).toString()}`;
  }
  if (key !== 'conn_str') return value;
  return (value.match(/\b(?:host|port|dbname)\s*=\s*\S+/g) ?? []).toSorted().join(' ');
}
