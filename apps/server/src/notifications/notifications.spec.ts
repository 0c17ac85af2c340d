import { expect, it, onTestFinished } from 'vitest';
import { startReceiver } from '../../../../test/support/receiver.js';
import { retryDelayMs, standardHeaders } from './delivery-rules.js';
import { slackMessage } from './payloads.js';
import { postJson, postToSlack } from './post.js';

it("signs as the Standard Webhooks libraries' shared example has it", () => {
  const message = {
    id: 'msg_p5jXN8AQM9LWM0D4loKWxJek',
    body: '{"test": 2432232314}',
    nowMs: 1614265330_999,
  };
  const key = Buffer.from('MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw', 'base64');
  const signature = 'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=';

  expect(standardHeaders(message, [key, key]).at(-1)).toEqual([
    'webhook-signature',
    `${signature} ${signature}`,
  ]);
  expect(standardHeaders(message, []).map(([name]) => name)).toEqual([
    'webhook-id',
    'webhook-timestamp',
  ]);
});

it('gives up after eight attempts or a final answer, and waits as asked for up to an hour', () => {
  const reason = '';
  expect([1, 7, 8].map((failures) => retryDelayMs({ reason }, failures))).toEqual([
    1000,
    3_600_000,
    null,
  ]);
  expect(retryDelayMs({ reason, final: true }, 1)).toBeNull();
  expect(retryDelayMs({ reason, retryAfterS: 20 }, 1)).toBe(20_000);
  expect(retryDelayMs({ reason, retryAfterS: 1e9 }, 1)).toBe(3_600_000);
});

it("follows no redirect, and reads Slack's refusals", async () => {
  const receiver = await startReceiver(({ path, body }, response) => {
    if (path === '/moved') response.writeHead(307, { location: '/elsewhere' });
    if (path === '/gone') response.writeHead(410);
    response.end(body);
  });
  onTestFinished(receiver.close);
  const slackSays = (reply) => postToSlack({ apiUrl: receiver.url, token: 't' }, reply);

  expect(await postJson(`${receiver.url}/moved`, [], '{}')).toMatchObject({ final: false });
  expect(receiver.at('/elsewhere')).toEqual([]);
  expect(await postJson(`${receiver.url}/gone`, [], '{}')).toMatchObject({ final: true });
  expect(await slackSays({ ok: true })).toBeNull();
  expect(await slackSays({ ok: false, error: 'ratelimited' })).toMatchObject({ final: false });
  expect(await slackSays({ ok: false, error: 'not_in_channel' })).toEqual({
    reason: 'Slack said not_in_channel',
    final: true,
  });
});

it('lets no description call a channel, and does not call an unknown outcome a failure', () => {
  const news: any = {
    repoId: 'host/acme/infra',
    project: { dir: '.', workspace: 'default', name: null },
    outcome: 'unknown',
    user: 'bob',
    pull: { url: 'https://host/1', headBranch: 'b' },
  };
  const [{ text, fields }] = slackMessage(news, 'c', `<!channel>${'x'.repeat(2000)}`).attachments;

  expect(text).toBe('Apply has an unknown outcome for <https://host/1|acme/infra>');
  expect(fields.map(({ value }) => value)).toEqual([
    'default',
    'b',
    'bob',
    '/',
    `&lt;!channel&gt;${'x'.repeat(990)}`,
  ]);
});
