export { startPostgres, type Postgres } from './postgres.js';
export { startRedis, type Redis } from './redis.js';
export { startS3, type S3 } from './s3.js';
