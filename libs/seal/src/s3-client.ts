import { IncomingMessage } from 'node:http';
import { S3Client } from '@aws-sdk/client-s3';

const DEFAULT_REGION = 'us-east-1';

/** A client that gives up on a server that has been silent for `silenceMs`, and then retries. */
export function newS3Client(endpoint: string | null, silenceMs: number): S3Client {
  // Its notice about a later release's Node.js would break the log's one JSON object a line.
  process.env['AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED'] ??= 'true';
  let region: Promise<string> | undefined;
  const client = new S3Client({
    ...(endpoint === null ? { followRegionRedirects: true } : { endpoint, forcePathStyle: true }),
    region: () => (region ??= new S3Client().config.region().catch(() => DEFAULT_REGION)),
    // Many compatible servers refuse the newer checksums, and sealed data is authenticated anyway.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: {
      connectionTimeout: silenceMs,
      socketTimeout: silenceMs,
      // Waiting for one of a few sockets would count as a connection that timed out.
      httpAgent: { maxSockets: Infinity },
      httpsAgent: { maxSockets: Infinity },
    },
  });
  // The SDK's own time-outs may end with the headers, and leave it waiting for the body for ever.
  client.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      const body: unknown = Reflect.get(Object(result.response), 'body');
      if (body instanceof IncomingMessage && !body.complete) {
        body.setTimeout(silenceMs, () => body.destroy(new Error('the answer stalled')));
      }
      return result;
    },
    { step: 'deserialize', priority: 'low' },
  );
  return client;
}
