import { afterAll, beforeAll, expect, it } from 'vitest';
import { createForge } from '#forge/create-forge';
import { startGithubRig } from '../support/forge/index.js';
import { serve } from '../support/forge/loopback.js';

// The fault tests would pass without proving anything if these controls did nothing.

let rig, pull, target;
const received: string[] = [];

beforeAll(async () => {
  rig = await startGithubRig();
  pull = await (await rig.createRepo()).openPull();
  await rig.webhooks.settled();
  target = await serve((_request, body, response) => {
    received.push(JSON.parse(body.toString()).comment.body);
    response.writeHead(202).end();
  });
  rig.webhooks.sendTo(`${target.url}/events`);
});
afterAll(() => Promise.all([rig?.stop(), target?.close()]));

it('drops, holds, reorders and repeats webhooks', async () => {
  const { webhooks } = rig;
  await pull.comment('passed');
  webhooks.drop();
  await pull.comment('dropped');
  webhooks.hold();
  await pull.comment('first');
  await pull.comment('second');
  const [, second] = webhooks.held();

  await webhooks.replay(second, second);
  await webhooks.release();

  expect(received).toEqual(['passed', 'second', 'second', 'first']);
  const statuses = webhooks.deliveries.slice(-4).map(({ status }) => status);
  expect(statuses).toEqual([202, 'dropped', 202, 202]);
});

it('fails only as many matching calls as asked, and lets a stalled one go on', async () => {
  const forge = createForge(rig.settings);
  const post = (body) => forge.createComment(pull.ref, body).catch(() => null);
  const fault = rig.api.fail({ method: 'POST', body: /doomed/, times: 2 });
  const stall = rig.api.stall({ body: /slow/ });

  const slow = post('slow');
  await stall.reached;
  for (const body of ['doomed 1', 'spared', 'doomed 2', 'doomed 3']) await post(body);
  stall.release();
  await slow;

  expect(fault.hits).toBe(2);
  expect(await pull.botComments()).toEqual(['spared', 'doomed 3', 'slow']);
});
