import { join } from 'node:path';
import type { ArtifactLocation, StorageSettings } from '../settings.js';
import type { FlagValues } from './flag-values.js';

function readArtifacts(values: FlagValues, dataDir: string): ArtifactLocation {
  const text = values.text('artifact-store');
  const endpoint = values.isGiven('artifact-endpoint') ? values.url('artifact-endpoint') : null;
  const [, bucket, prefix = ''] = /^s3:\/\/([a-z0-9][\w.-]*)(?:\/+(.*?)\/*)?$/.exec(text) ?? [];
  if (bucket !== undefined) return { kind: 's3', bucket, prefix, endpoint };
  if (text.includes('://')) {
    values.refuse('artifact-store', 'must be a directory, or like `s3://bucket/prefix`.');
  } else if (endpoint !== null) {
    values.refuse('artifact-endpoint', 'needs an `--artifact-store` like `s3://bucket/prefix`.');
  }
  return { kind: 'directory', dir: values.path('artifact-store') ?? join(dataDir, 'artifacts') };
}

export function readStorage(values: FlagValues): StorageSettings {
  const dataDir = values.absolute(values.text('data-dir'));
  const encryptionKeyFile = values.path('encryption-key-file');
  const databaseUrl = values.serviceUrl('database-url', ['postgres', 'postgresql']);
  if (databaseUrl !== null && encryptionKeyFile === null) {
    values.refuse(
      'database-url',
      'needs `--encryption-key-file`, the same on every server. Make one with `openssl rand -base64 32`.',
    );
  }
  return { dataDir, encryptionKeyFile, databaseUrl, artifacts: readArtifacts(values, dataDir) };
}
