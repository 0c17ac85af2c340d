import { EFFECT, LOST, NOTHING, words, type Cloud } from './cloud.js';

const EVERYONE = ['allUsers', 'allAuthenticatedUsers'];
const STORAGE = ['storage_bucket', 'bigquery_dataset', 'bigquery_table'];
const STORAGE_MEMBERS = STORAGE.map((type) => `${type}_iam_member`);
const STORAGE_BINDINGS = STORAGE.map((type) => `${type}_iam_binding`);
const PUBLIC = 'anyone on the internet has access to it';

export const GOOGLE: Cloud = {
  ...NOTHING,
  prefix: 'google_',
  holders: {
    [LOST.database]: words(`
      sql_database_instance sql_database spanner_instance spanner_database alloydb_cluster
      bigtable_instance firestore_database bigquery_dataset healthcare_dataset
      healthcare_fhir_store dataproc_metastore_service vertex_ai_featurestore
      oracle_database_autonomous_database oracle_database_db_system`),
    [LOST.table]: ['bigquery_table', 'bigtable_table'],
    [LOST.cache]: words('redis_instance redis_cluster memorystore_instance'),
    [LOST.bucket]: ['storage_bucket'],
    [LOST.disk]: words('compute_disk compute_region_disk filestore_instance netapp_volume'),
    [LOST.queue]: words(`
      pubsub_topic pubsub_subscription cloud_tasks_queue managed_kafka_cluster
      managed_kafka_topic`),
    [LOST.key]: words('kms_crypto_key kms_crypto_key_version privateca_certificate_authority'),
    [LOST.secret]: ['secret_manager_secret', 'secret_manager_regional_secret'],
    [LOST.backup]: words('compute_snapshot filestore_backup alloydb_backup backup_dr_backup_vault'),
    [LOST.repository]: ['artifact_registry_repository', 'sourcerepo_repository'],
    [LOST.logs]: ['logging_project_bucket_config'],
    [LOST.users]: ['active_directory_domain'],
    [LOST.container]: ['project'],
  },
  keptBy: [
    { path: 'deletion_policy', is: ['ABANDON'] },
    { types: ['bigquery_table'], path: 'type', is: ['VIEW', 'EXTERNAL'] },
  ],
  uniqueNames: {
    name: words(`
      compute_instance compute_disk compute_region_disk compute_network compute_subnetwork
      compute_firewall compute_address compute_global_address compute_router
      compute_instance_template compute_instance_group_manager compute_health_check
      compute_backend_service compute_url_map compute_ssl_certificate
      compute_managed_ssl_certificate container_cluster sql_database_instance spanner_instance
      bigtable_instance redis_instance filestore_instance pubsub_topic pubsub_subscription
      cloud_tasks_queue cloud_run_service cloud_run_v2_service cloudfunctions_function
      cloudfunctions2_function dns_managed_zone kms_key_ring`),
    'name instance': ['sql_database', 'spanner_database'],
    'name cluster': ['container_node_pool'],
    'name key_ring': ['kms_crypto_key'],
    'name bucket': ['storage_bucket_object'],
    'table_id dataset_id': ['bigquery_table'],
    dataset_id: ['bigquery_dataset'],
    account_id: ['service_account'],
    secret_id: ['secret_manager_secret'],
    repository_id: ['artifact_registry_repository'],
  },
  globalNames: { name: ['storage_bucket'], project_id: ['project'] },
  scope: ['project', 'region', 'zone', 'location'],
  guards: [
    { path: 'deletion_protection', is: [true, 'PROTECTED'], effect: EFFECT.deletable },
    { path: 'deletion_protection_enabled', is: [true], effect: EFFECT.deletable },
    { path: 'deletion_policy', is: ['PREVENT', 'ABANDON'], effect: EFFECT.deletable },
    { path: 'enable_drop_protection', is: [true], effect: EFFECT.deletable },
    {
      path: 'delete_protection_state',
      is: ['DELETE_PROTECTION_ENABLED'],
      effect: EFFECT.deletable,
    },
    { path: 'settings.deletion_protection_enabled', is: [true], effect: EFFECT.deletable },
    { path: 'settings.backup_configuration.enabled', is: [true], effect: EFFECT.unrecoverable },
    {
      types: ['storage_bucket'],
      path: 'versioning.enabled',
      is: [true],
      effect: EFFECT.unversioned,
    },
    { path: 'public_access_prevention', is: ['enforced'], effect: EFFECT.unblocked },
  ],
  overrides: [
    { path: 'force_destroy', is: [true], effect: EFFECT.forced },
    { path: 'delete_contents_on_destroy', is: [true], effect: EFFECT.forced },
  ],
  guardResources: [
    { types: ['resource_manager_lien'], subject: 'parent', effect: EFFECT.deletable },
  ],
  ingress: [
    {
      types: ['compute_firewall'],
      rules: '',
      sources: ['source_ranges'],
      unless: [
        { path: 'direction', is: ['EGRESS'] },
        { path: 'disabled', is: [true] },
      ],
      traffic: { blocks: 'allow', protocol: 'protocol', ranges: ['ports'] },
    },
    {
      types: words(`
        compute_firewall_policy_rule compute_network_firewall_policy_rule
        compute_region_network_firewall_policy_rule`),
      rules: '',
      sources: ['match.src_ip_ranges'],
      unless: [
        { path: 'direction', is: ['EGRESS'] },
        { path: 'action', is: ['deny', 'goto_next'] },
        { path: 'disabled', is: [true] },
      ],
      traffic: { blocks: 'match.layer4_configs', protocol: 'ip_protocol', ranges: ['ports'] },
    },
    {
      types: ['sql_database_instance'],
      rules: 'settings.ip_configuration.authorized_networks',
      sources: ['value'],
    },
    {
      types: ['container_cluster'],
      rules: 'master_authorized_networks_config.cidr_blocks',
      sources: ['cidr_block'],
    },
  ],
  exposures: [
    { types: STORAGE_MEMBERS, path: 'member', is: EVERYONE, effect: PUBLIC },
    { types: STORAGE_BINDINGS, path: 'members', is: EVERYONE, effect: PUBLIC },
    {
      types: words(`
        storage_bucket_access_control storage_object_access_control
        storage_default_object_access_control`),
      path: 'entity',
      is: EVERYONE,
      effect: PUBLIC,
    },
    {
      types: ['storage_bucket_acl', 'storage_object_acl'],
      path: 'predefined_acl',
      is: ['publicRead', 'publicReadWrite', 'authenticatedRead'],
      effect: EFFECT.readable,
    },
    { types: ['bigquery_dataset'], path: 'access.special_group', is: EVERYONE, effect: PUBLIC },
  ],
  wildcards: [
    { path: 'member', is: EVERYONE, effect: EFFECT.everyone },
    { path: 'members', is: EVERYONE, effect: EFFECT.everyone },
    { path: 'role', is: ['roles/owner', 'roles/editor'], effect: 'allows nearly every action' },
  ],
  targets: words('member members role bucket dataset_id project').map((path) => ({ path })),
};
