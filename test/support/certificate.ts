import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Self-signed. Like any real one it is for no loopback address, unless `more` adds one. */
export function makeCertificate(dir: string, name = 'planlock.example.test', more: string[] = []) {
  const [certFile, keyFile] = [join(dir, 'cert.pem'), join(dir, 'key.pem')];
  const how = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1'.split(' ');
  const files = ['-out', certFile, '-keyout', keyFile];
  execFileSync('openssl', [...how, '-subj', `/CN=${name}`, ...files, ...more], { stdio: 'pipe' });
  return { certFile, keyFile };
}
