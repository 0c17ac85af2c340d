import { expect, it } from 'vitest';
import { turnsOf } from './turns.js';

function queueOfRuns() {
  const waiting = [];
  return {
    add(proposalId, count) {
      const pull = { proposalId, repoId: proposalId.split('#')[0] };
      const turnAt = turnsOf(pull, waiting);
      for (let index = 0; index < count; index++) waiting.push({ ...pull, turn: turnAt(index) });
      waiting.sort((a, b) => a.turn - b.turn);
    },
    take: (count) => waiting.splice(0, count).map(({ proposalId }) => proposalId),
  };
}

it('lets a small pull pass a large one that came first', () => {
  const queue = queueOfRuns();
  queue.add('mono#1', 200);
  queue.take(50);

  queue.add('mono#2', 1);

  expect(queue.take(3)).toContain('mono#2');
});

it('takes turns between a repository with many pulls and one with a single pull', () => {
  const queue = queueOfRuns();
  for (let number = 1; number <= 50; number++) queue.add(`busy#${number}`, 1);

  queue.add('quiet#1', 3);

  expect(queue.take(6).map((id) => id.split('#')[0])).toEqual([
    'busy',
    'quiet',
    'busy',
    'quiet',
    'busy',
    'quiet',
  ]);
});

it("puts a pull's new runs behind those that it has waiting", () => {
  const queue = queueOfRuns();
  queue.add('a#1', 2);
  queue.add('b#1', 4);

  queue.add('a#1', 2);

  expect(queue.take(8).filter((_, place) => place >= 4)).toEqual(['b#1', 'a#1', 'b#1', 'a#1']);
});

it('does not starve a large pull while small ones keep coming as fast as they are served', () => {
  const queue = queueOfRuns();
  queue.add('large#1', 20);
  const served = [];

  for (let number = 1; number <= 100; number++) {
    queue.add(`small#${number}`, 1);
    served.push(...queue.take(1));
  }

  expect(served.filter((id) => id === 'large#1')).toHaveLength(20);
});
