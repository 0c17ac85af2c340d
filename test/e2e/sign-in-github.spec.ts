import { createHash } from 'node:crypto';
import { expect, it, onTestFinished } from 'vitest';
import { ApiClient } from '../support/console/api-client.js';
import { freePort } from '../support/console/console-server.js';
import { HttpBrowser, locationOf } from '../support/console/http-browser.js';
import { planned } from '../support/e2e/conversation.js';
import { PlanlockProcess } from '../support/e2e/planlock-process.js';
import { valueProject } from '../support/e2e/terraform.js';
import { forward } from '../support/forge/forward.js';
import { startGithubRig } from '../support/forge/index.js';
import { sendJson, serve } from '../support/forge/loopback.js';

const challengeOf = (verifier) => createHash('sha256').update(verifier).digest('base64url');

/** Adds OAuth to the stand-in. A code is `LOGIN:CHALLENGE`, and a token is `oauth-LOGIN`. */
function serveOAuth(rig) {
  return serve(async ({ method = 'GET', url, headers }, body, response) => {
    if (url === '/login/oauth/access_token') {
      const form = new URLSearchParams(body.toString());
      const [login, challenge] = form.get('code')!.split(':');
      const isRight =
        form.get('client_secret') === 'secret' &&
        challengeOf(form.get('code_verifier')) === challenge;
      const tokens = { access_token: `oauth-${login}`, token_type: 'bearer', scope: '' };
      // GitHub reports a failure with 200 too.
      return sendJson(response, 200, isRight ? tokens : { error: 'bad_verification_code' });
    }
    const login = /oauth-(\w+)/.exec(headers.authorization ?? '')?.[1];
    if (login && url === '/api/v3/user')
      return sendJson(response, 200, { id: login.length, login });
    const reply = await forward(rig.settings.baseUrl + url, method, headers, body);
    return response.writeHead(reply.status, reply.headers).end(reply.body);
  });
}

it("signs in through GitHub with no scope, and follows the bot's look-up", async () => {
  const rig = await startGithubRig();
  const github = await serveOAuth(rig);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = new PlanlockProcess(rig, {
    flags: {
      port: String(port),
      'atlantis-url': url,
      'gh-hostname': github.url,
      'gh-oauth-client-id': 'planlock',
      'gh-oauth-client-secret': 'secret',
    },
  });
  onTestFinished(async () => {
    await server.destroy();
    await github.close();
    await rig.stop();
  });
  await server.start();
  const repo = await rig.createRepo({ 'app/README.md': 'The app.\n' });
  await planned(await repo.openPull({ files: { 'app/main.tf': valueProject('one') } }));

  for (const [login, pulls] of Object.entries({ bob: 1, reader: 1, outsider: 0 })) {
    const browser = new HttpBrowser();
    const asked = new URL(locationOf(await browser.fetch(`${url}/auth/github`))).searchParams;
    expect(asked.has('scope')).toBe(false);
    const code = `${login}:${asked.get('code_challenge')}`;
    await browser.fetch(`${asked.get('redirect_uri')}?code=${code}&state=${asked.get('state')}`);
    const client = await ApiClient.ofSession(url, browser);
    expect((await client.get('session')).body.user.name).toBe(login);
    expect((await client.get('pulls')).body.items).toHaveLength(pulls);
  }
});
