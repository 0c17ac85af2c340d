import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { open, rm } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import { stringify } from 'yaml';
import { codeOf, UserError } from '#core/errors';
import { appManifest, convertManifest, registrationUrl } from '#forge/github-app-manifest';

export interface Registration {
  serverUrl: string;
  baseUrl: string;
  /** Empty for the user's own account. */
  org: string;
  file: string;
  port: number;
}

const escapeHtml = (text: string) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** GitHub gives the key only once, so the file is tried before anything is registered. */
export async function registerApp(options: Registration, say: (line: string) => void) {
  const { file, baseUrl } = options;
  const createFile = () =>
    open(file, 'wx', 0o600).catch((error: unknown) => {
      throw new UserError(`${file} cannot be created (${codeOf(error)}). Give another --out.`);
    });
  await (await createFile()).close();
  await rm(file);

  const code = await receiveCode(options, say);
  const handle = await createFile();
  try {
    const app = await convertManifest(baseUrl, code);
    const flags = {
      ...(baseUrl !== 'https://github.com' && { 'gh-hostname': baseUrl }),
      'gh-app-id': app.id,
      'gh-app-slug': app.slug,
      'gh-webhook-secret': app.webhook_secret,
      'gh-app-key': app.pem,
    };
    await handle.writeFile(stringify(flags));
    say(`Wrote the App's flags to ${file}. It holds secrets; give it to the server as --config.`);
    say(`Install the App on your repositories: ${app.html_url}/installations/new`);
  } catch (error) {
    await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}

/** Serves the form that posts the manifest to GitHub, until the browser comes back with a code. */
async function receiveCode(options: Registration, say: (line: string) => void): Promise<string> {
  const state = randomBytes(24).toString('hex');
  const server = createServer();
  const origin = await listen(server, options.port);
  const manifest = appManifest(options.serverUrl, `${origin}/exchange-code`);
  const action = registrationUrl(options.baseUrl, options.org, state);
  const form = `<form method="post" action="${escapeHtml(action)}">
    <input type="hidden" name="manifest" value="${escapeHtml(JSON.stringify(manifest))}">
    <pre>${escapeHtml(JSON.stringify(manifest, null, 2))}</pre>
    <button>Register this App on GitHub</button></form>`;
  say(`Open ${origin}/setup?state=${state}`);

  const received = await new Promise<string>((resolve) => {
    server.on('request', ({ url = '' }, response) => {
      const query = new URLSearchParams(url.split('?')[1]);
      const code = query.get('code');
      if (query.get('state') !== state) return void response.writeHead(404).end();
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
      const page = `<!doctype html><title>Planlock</title>${code ? 'Go back to your terminal.' : form}`;
      response.end(page, () => code && resolve(code));
    });
  });
  server.close().closeAllConnections();
  return received;
}

async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot listen on port ${port} (${codeOf(error)}). Give another --port.`);
  });
  const address = server.address();
  return `http://127.0.0.1:${typeof address === 'object' ? address?.port : port}`;
}
