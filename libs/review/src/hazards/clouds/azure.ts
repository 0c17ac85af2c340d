import { EFFECT, LOST, NOTHING, words, type Cloud, type Ingress } from './cloud.js';

const SECURITY_RULE: Omit<Ingress, 'types' | 'rules'> = {
  sources: ['source_address_prefix', 'source_address_prefixes'],
  unless: [
    { path: 'direction', is: ['Outbound'] },
    { path: 'access', is: ['Deny'] },
  ],
  traffic: { protocol: 'protocol', ranges: ['destination_port_range', 'destination_port_ranges'] },
};

export const AZURE: Cloud = {
  ...NOTHING,
  prefix: 'azurerm_',
  holders: {
    [LOST.database]: words(`
      mssql_server mssql_database mssql_managed_instance mssql_managed_database postgresql_server
      postgresql_database postgresql_flexible_server postgresql_flexible_server_database
      mysql_flexible_server mysql_flexible_database cosmosdb_account cosmosdb_sql_database
      cosmosdb_mongo_database cosmosdb_cassandra_keyspace cosmosdb_gremlin_database
      cosmosdb_postgresql_cluster mongo_cluster kusto_cluster kusto_database synapse_sql_pool`),
    [LOST.table]: words(`
      storage_table cosmosdb_table cosmosdb_sql_container cosmosdb_mongo_collection
      cosmosdb_cassandra_table cosmosdb_gremlin_graph`),
    [LOST.cache]: ['redis_cache', 'redis_enterprise_cluster', 'managed_redis'],
    [LOST.index]: ['search_service'],
    [LOST.bucket]: words('storage_account storage_container storage_data_lake_gen2_filesystem'),
    [LOST.disk]: words('managed_disk storage_share netapp_volume managed_lustre_file_system'),
    [LOST.queue]: words(`
      storage_queue servicebus_namespace servicebus_queue servicebus_topic servicebus_subscription
      eventhub_namespace eventhub`),
    [LOST.key]: ['key_vault_key', 'key_vault_managed_hardware_security_module'],
    [LOST.secret]: ['key_vault'],
    [LOST.backup]: words('recovery_services_vault data_protection_backup_vault snapshot'),
    [LOST.repository]: ['container_registry'],
    [LOST.logs]: ['log_analytics_workspace'],
    [LOST.container]: ['resource_group'],
  },
  uniqueNames: {
    name: words(`
      resource_group virtual_network network_security_group network_interface public_ip lb
      application_gateway route_table linux_virtual_machine windows_virtual_machine
      linux_virtual_machine_scale_set managed_disk kubernetes_cluster service_plan container_app
      log_analytics_workspace user_assigned_identity dns_zone private_dns_zone
      recovery_services_vault`),
    'name virtual_network_name': ['subnet'],
    'name network_security_group_name': ['network_security_rule'],
    'name kubernetes_cluster_id': ['kubernetes_cluster_node_pool'],
    'name server_id': ['mssql_database', 'postgresql_flexible_server_database'],
    'name key_vault_id': ['key_vault_key', 'key_vault_secret'],
    'name namespace_id': ['servicebus_queue', 'servicebus_topic'],
    'name storage_account_id': ['storage_container', 'storage_share'],
  },
  globalNames: {
    name: words(`
      storage_account key_vault container_registry cosmosdb_account mssql_server
      postgresql_flexible_server mysql_flexible_server redis_cache servicebus_namespace
      eventhub_namespace linux_web_app windows_web_app linux_function_app windows_function_app`),
  },
  scope: ['resource_group_name'],
  guards: [
    { path: 'purge_protection_enabled', is: [true], effect: 'it can be purged beyond recovery' },
    { path: 'soft_delete_enabled', is: [true], effect: 'what is deleted is gone at once' },
    { path: 'blob_properties.versioning_enabled', is: [true], effect: EFFECT.unversioned },
  ],
  guardResources: [{ types: ['management_lock'], subject: 'scope', effect: EFFECT.deletable }],
  ingress: [
    { types: ['network_security_group'], rules: 'security_rule', ...SECURITY_RULE },
    { types: ['network_security_rule'], rules: '', ...SECURITY_RULE },
    {
      types: ['kubernetes_cluster'],
      rules: 'api_server_access_profile',
      sources: ['authorized_ip_ranges'],
    },
  ],
  exposures: [
    {
      types: ['storage_container'],
      path: 'container_access_type',
      is: ['blob', 'container'],
      effect: EFFECT.readable,
    },
    {
      types: ['storage_account'],
      path: 'allow_nested_items_to_be_public',
      is: [true],
      isDefault: true,
      effect: EFFECT.unblocked,
    },
    {
      path: 'public_network_access_enabled',
      is: [true],
      isDefault: true,
      effect: EFFECT.reachable,
    },
    ...['network_rules.default_action', 'network_acls.default_action'].map((path) => ({
      path,
      is: ['Allow'],
      isDefault: true as const,
      effect: EFFECT.reachable,
    })),
    {
      types: words(`
        mssql_firewall_rule postgresql_firewall_rule postgresql_flexible_server_firewall_rule
        mysql_flexible_server_firewall_rule synapse_firewall_rule`),
      path: 'end_ip_address',
      is: ['255.255.255.255'],
      effect: EFFECT.reachable,
    },
    {
      types: ['container_registry'],
      path: 'anonymous_pull_enabled',
      is: [true],
      effect: EFFECT.readable,
    },
  ],
  targets: [
    { types: ['role_assignment'], path: 'principal_id' },
    { types: ['role_assignment'], path: 'scope' },
    { types: ['network_security_rule'], path: 'network_security_group_name' },
  ],
  wildcards: [
    ...['permissions.actions', 'permissions.data_actions'].map((path) => ({
      types: ['role_definition'],
      path,
      is: ['*'],
      effect: EFFECT.everything,
    })),
    {
      types: ['role_assignment'],
      path: 'role_definition_name',
      is: ['Owner'],
      effect: EFFECT.everything,
    },
  ],
};
