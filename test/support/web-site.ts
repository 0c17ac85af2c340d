import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { listenForTest } from './loopback.js';
import { scratchDir } from './scratch-dir.js';

/** Two loopback servers for one test, HTTP and TLS, which say what they were asked. */
export async function startSite() {
  const [key, cert] = ['key', 'cert'].map((name) => join(scratchDir(), name));
  const options =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=site ' +
    '-addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...options.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const answer = (request, response) =>
    void text(request).then(
      (body) => response.end(`served ${request.url} for ${request.headers.host} ${body}\n`),
      () => response.destroy(),
    );
  const plain = createServer(answer);
  const secure = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
  let wasReached = false;
  for (const server of [plain, secure])
    void once(server, 'connection').then(() => (wasReached = true));
  return {
    /** Each is `host:port`. */
    http: await listenForTest(plain),
    tls: await listenForTest(secure),
    certificate: readFileSync(cert, 'utf8'),
    wasReached: () => wasReached,
  };
}

/** A script, and the certificates it needs, that tries each way to both sites. */
export function visitsTo(allowed, other) {
  const curl = 'curl -sS --max-time 30 --cacert sites.pem';
  const script = Object.entries({ allowed, other }).flatMap(([name, { http, tls }]) => [
    `${curl} -H 'Host: elsewhere' -d body http://${http}/${name}-http`,
    `${curl} https://${tls}/${name}-tls`,
    `${curl} --noproxy '*' https://${tls}/${name}-direct`,
  ]);
  return {
    script: `${script.join('\n')}\ntrue\n`,
    certificates: allowed.certificate + other.certificate,
    served: [
      `served /allowed-http for ${allowed.http} body`,
      `served /allowed-tls for ${allowed.tls} `,
      `served /allowed-direct for ${allowed.tls} `,
    ],
  };
}
