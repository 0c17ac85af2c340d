import { S3ServiceException } from '@aws-sdk/client-s3';
import { codeOf, messageOf, UnavailableError, UserError } from '#core/errors';

/** Client errors that pass: a slow request, a token about to be refreshed, a lost upload. */
const PASSING = ['RequestTimeout', 'ExpiredToken', 'OperationAborted', 'NoSuchUpload'];

/** Whether a person must fix something, or the caller should try again later. */
export function explainS3Fault(error: unknown, bucket: string): UserError | UnavailableError {
  const name = error instanceof Error ? error.name : '';
  // A failed connection to a host with several addresses has only a code.
  const cause = messageOf(error) || codeOf(error) || name;
  if (name === 'CredentialsProviderError') {
    return new UserError(
      `There are no credentials for the S3 bucket ${bucket} (${cause}). Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the server a role.`,
    );
  }
  if (name === 'NoSuchBucket') {
    return new UserError(
      `The S3 bucket ${bucket} does not exist. Create it, or correct --artifact-store.`,
    );
  }
  const status = error instanceof S3ServiceException ? (error.$metadata.httpStatusCode ?? 0) : 0;
  if (status < 300 || status >= 500 || [408, 429].includes(status) || PASSING.includes(name)) {
    return new UnavailableError(`The S3 bucket ${bucket} is unavailable: ${cause}`);
  }
  const remedy = [401, 403].includes(status)
    ? "Check the server's AWS credentials, and allow them s3:ListBucket, s3:GetObject, s3:PutObject, s3:DeleteObject and s3:AbortMultipartUpload."
    : 'Check --artifact-store, --artifact-endpoint and AWS_REGION.';
  return new UserError(`The S3 bucket ${bucket} refused a request (${name}: ${cause}). ${remedy}`);
}
