import { spawn } from 'node:child_process';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { GIT_ENV } from '../git.js';
import type { Activity } from './activity.js';
import { type Repo, type Site, userWithToken } from './model.js';

export async function serveGit(
  site: Site,
  activity: Activity,
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
) {
  const credentials = atob(request.headers.authorization?.replace(/^basic /i, '') ?? '');
  const user = userWithToken(site, credentials.split(':')[1]);
  if (!user) return response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end();

  const url = new URL(request.url!, site.url);
  const [, name = '', path = ''] = /^\/(.+?)\.git(\/.*)$/.exec(url.pathname) ?? [];
  const repo = site.repos.get(name.toLowerCase());
  if (!repo?.access.has(user)) return response.writeHead(404).end();
  const isPush = request.url!.endsWith('git-receive-pack');
  if (isPush && repo.access.get(user) !== 'write') return response.writeHead(403).end();
  if (site.app?.allows(credentials.split(':')[1], name, isPush) === false) {
    return response.writeHead(403).end();
  }

  const run = () => runBackend(repo, user, path, url.search.slice(1), request, body);
  const output = await (isPush && body.length > 0 ? activity.changeRefs(repo, user, run) : run());
  const headEnd = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, headEnd).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return response.writeHead(parseInt(Status), headers).end(output.subarray(headEnd + 4));
}

function runBackend(
  repo: Repo,
  user: string,
  path: string,
  query: string,
  { method, headers }: IncomingMessage,
  body: Buffer,
): Promise<Buffer> {
  const settings = [
    'uploadpack.allowAnySHA1InWant=true',
    'uploadpack.allowFilter=true',
    'receive.hideRefs=refs/pull',
    'receive.autoGc=false',
  ].flatMap((setting) => ['-c', setting]);
  const backend = spawn('git', [...settings, 'http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: repo.dir,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: headers['git-protocol'] as string | undefined,
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: method,
      REMOTE_USER: user,
      CONTENT_TYPE: headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
    },
  });
  // The backend does not read the body of a request that it refuses.
  backend.stdin.on('error', () => {}).end(body);
  return buffer(backend.stdout);
}
