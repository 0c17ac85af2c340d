import { expect, it } from 'vitest';
import { heldHandler } from '../../../test/support/held-handler.js';
import { InProcessQueue } from './in-process-queue.js';

it('remembers an id that is added while it is handled, and delivers it afterwards', async () => {
  const queue = new InProcessQueue();
  const plans = heldHandler();
  queue.consume('plan', 5, plans.handler);
  await queue.add('plan', 'a');
  await expect.poll(() => plans.started).toEqual(['a']);

  await queue.add('plan', 'a');
  await queue.add('plan', 'b');
  await expect.poll(() => plans.started).toEqual(['a', 'b']);

  plans.finish('a');
  await expect.poll(() => plans.started).toEqual(['a', 'b', 'a']);
});
