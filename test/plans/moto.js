import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** A stand-in for AWS on a free loopback port. */
export async function startMoto(program) {
  const child = spawn(program, ['--host', '127.0.0.1', '--port', '0'], {
    env: { AWS_EC2_METADATA_DISABLED: 'true', MOTO_IAM_LOAD_MANAGED_POLICIES: 'true' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const url = await new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error('moto did not start.')));
    createInterface(child.stderr).on('line', (line) => {
      const found = /Running on (http:\/\/127\.0\.0\.1:\d+)/.exec(line);
      if (found) resolve(found[1]);
    });
  });
  return {
    stop: () => child.kill(),
    env: {
      AWS_ENDPOINT_URL: url,
      // S3 Control puts the account in front of the host name, which must not be looked up.
      HTTP_PROXY: url,
      HTTPS_PROXY: url,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_MAX_ATTEMPTS: '2',
    },
    /** What somebody might do in the AWS console. */
    async setMaxReceiveCount(queue, maxReceiveCount) {
      const deadLetterTargetArn = `arn:aws:sqs:us-east-1:123456789012:${queue}-dead`;
      const response = await fetch(url, {
        method: 'POST',
        headers: {
          authorization: 'AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/sqs/aws4_request',
          'content-type': 'application/x-amz-json-1.0',
          'x-amz-target': 'AmazonSQS.SetQueueAttributes',
        },
        body: JSON.stringify({
          QueueUrl: `${url}/123456789012/${queue}`,
          Attributes: { RedrivePolicy: JSON.stringify({ deadLetterTargetArn, maxReceiveCount }) },
        }),
      });
      if (!response.ok) throw new Error(`moto answered ${await response.text()}`);
    },
  };
}
