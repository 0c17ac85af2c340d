import { on } from './switches.js';

export const STORE_FLAGS = [
  {
    name: 'database-url',
    description: 'postgres:// URL of the database',
    defaultText: 'SQLite in the data dir',
    defaultIsProse: true,
  },
  {
    name: 'artifact-store',
    description: 'directory or s3://bucket/prefix for sealed plans, logs and state',
    defaultText: 'in the data dir',
    defaultIsProse: true,
  },
  { name: 'artifact-endpoint', description: 'URL of an S3-compatible server' },
] as const;

export const SCALE_FLAGS = [
  {
    name: 'redis-url',
    description: 'redis:// or rediss:// URL of the run queue',
    defaultText: 'a queue in the process',
    defaultIsProse: true,
  },
  on('embedded-workers', 'plan and apply in the server itself'),
  { name: 'plan-worker-token', description: 'tokens that plan workers may show', list: true },
  { name: 'apply-worker-token', description: 'tokens that apply workers may show', list: true },
  {
    name: 'log-retention',
    description: 'how long the logs of finished runs are kept',
    defaultText: 'forever',
  },
  {
    name: 'run-retention',
    description: "how long a closed pull request's plans and runs are kept",
    defaultText: 'forever',
  },
] as const;

export const WORKER_ONLY_FLAGS = [
  { name: 'role', description: 'plan or apply (required)' },
  { name: 'server-url', description: 'address of the servers (required)' },
  { name: 'worker-token', description: "one of the server's tokens for this role (required)" },
  { name: 'health-port', description: 'port on which a worker answers /healthz and /readyz' },
] as const;
