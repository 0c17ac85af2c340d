import { EFFECT, LOST, words, type Cloud } from './cloud.js';

const CIDR_BLOCKS = ['cidr_blocks', 'ipv6_cidr_blocks'];
const PORTS = { protocol: 'protocol', from: 'from_port', to: 'to_port' };
const PUBLIC_ACCESS_BLOCKS = ['s3_bucket_public_access_block', 's3_account_public_access_block'];
const ADMINISTRATOR = words('aws aws-cn aws-us-gov').map(
  (partition) => `arn:${partition}:iam::aws:policy/AdministratorAccess`,
);
const VERSIONING = { path: 'versioning_configuration.status', is: ['Enabled'] };

export const AWS: Cloud = {
  prefix: 'aws_',
  holders: {
    [LOST.database]: words(`
      db_instance rds_cluster docdb_cluster docdbelastic_cluster neptune_cluster neptunegraph_graph
      redshift_cluster redshiftserverless_namespace dsql_cluster memorydb_cluster qldb_ledger
      keyspaces_keyspace timestreamwrite_database timestreaminfluxdb_db_instance lightsail_database
      prometheus_workspace`),
    [LOST.table]: words(`
      dynamodb_table keyspaces_table timestreamwrite_table s3tables_table
      cloudfront_key_value_store`),
    [LOST.cache]: words(`
      elasticache_cluster elasticache_replication_group elasticache_serverless_cache`),
    [LOST.index]: words(`
      opensearch_domain elasticsearch_domain opensearchserverless_collection cloudsearch_domain
      kendra_index`),
    [LOST.bucket]: words(`
      s3_bucket s3_directory_bucket s3tables_table_bucket s3control_bucket glacier_vault
      lightsail_bucket s3vectors_vector_bucket`),
    [LOST.disk]: words(`
      ebs_volume efs_file_system fsx_lustre_file_system fsx_windows_file_system
      fsx_ontap_file_system fsx_ontap_volume fsx_openzfs_file_system fsx_openzfs_volume
      lightsail_disk`),
    [LOST.queue]: words(`
      sqs_queue kinesis_stream kinesis_video_stream msk_cluster msk_serverless_cluster mq_broker
      cloudwatch_event_archive`),
    [LOST.key]: words(`
      kms_key kms_external_key kms_replica_key kms_replica_external_key cloudhsm_v2_cluster
      acmpca_certificate_authority`),
    [LOST.secret]: ['secretsmanager_secret'],
    [LOST.backup]: words(`
      backup_vault db_snapshot db_cluster_snapshot ebs_snapshot docdb_cluster_snapshot
      neptune_cluster_snapshot redshift_cluster_snapshot`),
    [LOST.repository]: words(`
      ecr_repository ecrpublic_repository codecommit_repository codeartifact_repository`),
    [LOST.logs]: ['cloudwatch_log_group', 'cloudtrail_event_data_store'],
    [LOST.users]: ['cognito_user_pool', 'directory_service_directory'],
  },
  keptBy: [{ types: ['cloudwatch_log_group'], path: 'skip_destroy', is: [true] }],
  uniqueNames: {
    name: words(`
      dynamodb_table sqs_queue sns_topic kinesis_stream kinesis_firehose_delivery_stream
      cloudwatch_log_group cloudwatch_event_bus ecr_repository ecs_cluster eks_cluster lb alb elb
      lb_target_group alb_target_group autoscaling_group launch_template launch_configuration
      db_subnet_group db_parameter_group db_option_group rds_cluster_parameter_group
      elasticache_subnet_group elasticache_parameter_group secretsmanager_secret ssm_parameter
      ssm_document kms_alias sfn_state_machine codebuild_project codepipeline backup_vault
      cloudtrail glue_job athena_workgroup memorydb_cluster`),
    'name vpc_id': ['security_group'],
    'name cluster': ['ecs_service'],
    'name role': ['iam_role_policy'],
    'name user': ['iam_user_policy'],
    'name group': ['iam_group_policy'],
    'name event_bus_name': ['cloudwatch_event_rule'],
    'node_group_name cluster_name': ['eks_node_group'],
    'bucket key': ['s3_object'],
    identifier: ['db_instance', 'rds_cluster_instance'],
    cluster_identifier: words('rds_cluster docdb_cluster neptune_cluster redshift_cluster'),
    cluster_id: ['elasticache_cluster'],
    replication_group_id: ['elasticache_replication_group'],
    cluster_name: ['msk_cluster'],
    domain_name: ['opensearch_domain', 'elasticsearch_domain'],
    function_name: ['lambda_function'],
    alarm_name: ['cloudwatch_metric_alarm'],
    key_name: ['key_pair'],
    creation_token: ['efs_file_system'],
  },
  globalNames: {
    name: words('iam_role iam_user iam_group iam_policy iam_instance_profile'),
    bucket: ['s3_bucket'],
  },
  scope: ['region'],
  guards: [
    { path: 'deletion_protection', is: [true, 'ACTIVE', 'ENABLED'], effect: EFFECT.deletable },
    { path: 'deletion_protection_enabled', is: [true], effect: EFFECT.deletable },
    { path: 'enable_deletion_protection', is: [true], effect: EFFECT.deletable },
    { path: 'delete_protection', is: [true], effect: EFFECT.deletable },
    { path: 'termination_protection', is: [true], effect: EFFECT.deletable },
    { path: 'termination_protection_enabled', is: [true], effect: EFFECT.deletable },
    { types: ['instance'], path: 'disable_api_termination', is: [true], effect: EFFECT.deletable },
    { types: ['s3_bucket'], path: 'versioning.enabled', is: [true], effect: EFFECT.unversioned },
    { types: ['s3_bucket_versioning'], ...VERSIONING, effect: EFFECT.unversioned },
    {
      types: ['dynamodb_table'],
      path: 'point_in_time_recovery.enabled',
      is: [true],
      effect: EFFECT.unrecoverable,
    },
  ],
  overrides: [
    { path: 'force_destroy', is: [true], effect: EFFECT.forced },
    {
      types: ['ecr_repository', 'lightsail_bucket'],
      path: 'force_delete',
      is: [true],
      effect: EFFECT.forced,
    },
    { path: 'skip_final_snapshot', is: [true], effect: 'a destroy now leaves no snapshot' },
  ],
  guardResources: [
    {
      types: ['s3_bucket_versioning'],
      subject: 'bucket',
      when: VERSIONING,
      effect: EFFECT.unversioned,
    },
    {
      types: ['s3_bucket_public_access_block'],
      subject: 'bucket',
      when: { path: 'block_public_policy', is: [true] },
      effect: EFFECT.unblocked,
    },
    {
      types: ['s3_account_public_access_block'],
      subject: 'account_id',
      when: { path: 'block_public_policy', is: [true] },
      effect: EFFECT.unblocked,
    },
    {
      types: ['backup_vault_lock_configuration'],
      subject: 'backup_vault_name',
      effect: EFFECT.deletable,
    },
  ],
  ingress: [
    {
      types: ['security_group', 'default_security_group'],
      rules: 'ingress',
      sources: CIDR_BLOCKS,
      traffic: PORTS,
    },
    {
      types: ['security_group_rule'],
      rules: '',
      sources: CIDR_BLOCKS,
      unless: [{ path: 'type', is: ['egress'] }],
      traffic: PORTS,
    },
    {
      types: ['vpc_security_group_ingress_rule'],
      rules: '',
      sources: ['cidr_ipv4', 'cidr_ipv6'],
      traffic: { ...PORTS, protocol: 'ip_protocol' },
    },
    {
      types: ['lightsail_instance_public_ports'],
      rules: 'port_info',
      sources: ['cidrs', 'ipv6_cidrs'],
      traffic: PORTS,
    },
    {
      types: ['eks_cluster'],
      rules: 'vpc_config',
      sources: ['public_access_cidrs'],
      unless: [{ path: 'endpoint_public_access', is: [false] }],
    },
  ],
  exposures: [
    {
      types: ['s3_bucket', 's3_bucket_acl', 's3_object'],
      path: 'acl',
      is: ['public-read', 'public-read-write', 'authenticated-read'],
      effect: EFFECT.readable,
    },
    {
      types: ['s3_bucket_acl'],
      path: 'access_control_policy.grant.grantee.uri',
      is: words('AllUsers AuthenticatedUsers').map(
        (group) => `http://acs.amazonaws.com/groups/global/${group}`,
      ),
      effect: 'anyone on the internet has access to it',
    },
    ...words(
      'block_public_acls block_public_policy ignore_public_acls restrict_public_buckets',
    ).map((path) => ({ types: PUBLIC_ACCESS_BLOCKS, path, is: [false], effect: EFFECT.unblocked })),
    { path: 'publicly_accessible', is: [true], effect: EFFECT.reachable },
    {
      types: ['db_snapshot', 'db_cluster_snapshot'],
      path: 'shared_accounts',
      is: ['all'],
      effect: EFFECT.readable,
    },
    { types: ['ami_launch_permission'], path: 'group', is: ['all'], effect: EFFECT.readable },
  ],
  wildcards: ['policy_arn', 'policy_arns', 'managed_policy_arn', 'managed_policy_arns'].map(
    (path) => ({
      path,
      is: ADMINISTRATOR,
      effect: EFFECT.everything,
    }),
  ),
  targets: [
    {
      types: ['security_group_rule', 'vpc_security_group_ingress_rule'],
      path: 'security_group_id',
    },
    { types: ['s3_bucket_acl', 's3_bucket_public_access_block'], path: 'bucket' },
    ...words('role user group').flatMap((holder) => [
      { types: [`iam_${holder}_policy`, `iam_${holder}_policy_attachment`], path: holder },
      { types: ['iam_policy_attachment'], path: `${holder}s` },
    ]),
  ],
  policies: [
    // An endpoint's policy only filters what other policies allow, and starts as all `*`.
    { path: 'policy', except: ['vpc_endpoint', 'vpc_endpoint_policy'] },
    { types: ['iam_role'], path: 'assume_role_policy' },
    { types: ['iam_role'], path: 'inline_policy.policy' },
    { types: ['ssoadmin_permission_set_inline_policy'], path: 'inline_policy' },
    { path: 'access_policy' },
    { path: 'access_policies' },
    { path: 'policy_document' },
    { path: 'resource_policy' },
  ],
  storagePolicies: words(`
    s3_bucket s3_bucket_policy s3_access_point s3control_access_point_policy glacier_vault
    ecr_repository_policy`),
};
