import type { Cloud } from './cloud.js';

export const AWS: Cloud = {
  prefix: 'aws_',
  holders: {
    'the data in the database': ['db_instance', 'rds_cluster', 'redshift_cluster'],
    'every item in the table': ['dynamodb_table'],
    'every object in the bucket': ['s3_bucket'],
    'the files on it': ['ebs_volume', 'efs_file_system'],
    'the messages that wait in it': ['sqs_queue', 'kinesis_stream'],
    'the key, and with it everything that it encrypted': ['kms_key'],
  },
  keptBy: [{ path: 'skip_destroy', is: true }],
};
