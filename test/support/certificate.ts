import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Self-signed, and for no loopback address, like any real one. */
export function makeCertificate(dir: string, name = 'planlock.example.test') {
  const [certFile, keyFile] = [join(dir, 'cert.pem'), join(dir, 'key.pem')];
  const how = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' ');
  const files = ['-out', certFile, '-keyout', keyFile];
  execFileSync('openssl', [...how, '-subj', `/CN=${name}`, ...files], { stdio: 'pipe' });
  return { certFile, keyFile };
}
