import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { InProcessQueue } from './in-process-queue.js';

async function settle() {
  for (let i = 0; i < 10; i++) await turn();
}

function heldHandler() {
  const started: string[] = [];
  const finish = new Map<string, () => void>();
  const handler = (id: string) =>
    new Promise<void>((resolve) => {
      started.push(id);
      finish.set(id, resolve);
    });
  return { started, handler, finish: (id: string) => finish.get(id)!() };
}

it('delivers a phase its own ids, oldest first, no more at once than asked', async () => {
  const queue = new InProcessQueue();
  const plans = heldHandler();
  for (const id of ['a', 'b', 'c']) await queue.add('plan', id);
  await queue.add('apply', 'x');

  queue.consume('plan', 2, plans.handler);
  await settle();
  expect(plans.started).toEqual(['a', 'b']);

  plans.finish('b');
  plans.finish('a');
  await settle();
  expect(plans.started).toEqual(['a', 'b', 'c']);
});

it('ignores an id that is waiting, and delivers one that was taken again once it has ended', async () => {
  const queue = new InProcessQueue();
  const plans = heldHandler();
  queue.consume('plan', 5, plans.handler);

  await Promise.all([queue.add('plan', 'a'), queue.add('plan', 'a')]);
  await settle();
  expect(plans.started).toEqual(['a']);

  await queue.add('plan', 'a');
  await queue.add('plan', 'b');
  await settle();
  expect(plans.started).toEqual(['a', 'b']);

  plans.finish('a');
  await settle();
  expect(plans.started).toEqual(['a', 'b', 'a']);
});

it('goes on after a handler rejects or throws', async () => {
  const queue = new InProcessQueue();
  const seen: string[] = [];
  queue.consume('apply', 1, (id) => {
    seen.push(id);
    if (id === 'throws') throw new Error(id);
    return id === 'rejects' ? Promise.reject(new Error(id)) : Promise.resolve();
  });

  for (const id of ['rejects', 'throws', 'works']) await queue.add('apply', id);
  await settle();

  expect(seen).toEqual(['rejects', 'throws', 'works']);
});

it('waits for running handlers on stop, and leaves the rest to the next consumer', async () => {
  const queue = new InProcessQueue();
  const [first, second] = [heldHandler(), heldHandler()];
  const consumer = queue.consume('plan', 1, first.handler);
  for (const id of ['a', 'b']) await queue.add('plan', id);
  await settle();

  const stopping = consumer.stop().then(() => 'stopped');
  expect(await Promise.race([stopping, settle().then(() => 'waiting')])).toBe('waiting');
  first.finish('a');
  await stopping;
  queue.consume('plan', 1, second.handler);
  await settle();

  expect([first.started, second.started]).toEqual([['a'], ['b']]);
});
