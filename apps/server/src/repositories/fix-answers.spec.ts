import { describe, expect, it } from 'vitest';
import { ForgeRefusedError, type Forge, type Pull } from '#forge/forge';
import { answeringForFixes } from './fix-answers.js';

function setUp() {
  const asked: string[] = [];
  const recorder = (own: object) =>
    new Proxy(own, {
      get: (_, key: string) => own[key] ?? (async () => void asked.push(key)),
    });
  const real = recorder({ host: 'forge.test', actions: recorder({}) }) as Forge;
  const forge = answeringForFixes(real, {
    read: async (number) => ({ number, title: 'from our records' }) as Pull,
    noteReport: async () => 7,
  });
  const askAll = (number: number) => {
    const pull = { repo: 'acme/infra', number, headSha: 'a1' } as Pull;
    return Promise.allSettled([
      forge.getPull(pull),
      forge.getHistory(pull),
      forge.listComments(pull),
      forge.listReviews(pull),
      forge.findMergeObstacles(pull, () => false),
      forge.createComment(pull, 'text'),
      forge.actions.react(pull.repo, 1, 'eyes', number),
      forge.actions.fold(pull.repo, 1, number),
      forge.actions.merge(pull, null),
    ]);
  };
  return { forge, asked, askAll };
}

describe('the forge in front of drift fixes', () => {
  it('answers for a fix without asking the forge, and never merges one', async () => {
    const { asked, askAll } = setUp();

    const answers = (await askAll(-3)).map((one) => ('value' in one ? one.value : one.reason));

    expect(answers).toEqual([
      { number: -3, title: 'from our records' },
      { interruptionId: '', pushes: [] },
      [],
      [],
      [],
      7,
      undefined,
      undefined,
      expect.any(ForgeRefusedError),
    ]);
    expect(asked).toEqual([]);
  });

  it('passes on all that is about a pull request', async () => {
    const { forge, asked, askAll } = setUp();

    await askAll(3);

    expect(new Set(asked).size).toBe(9);
    expect(forge.host).toBe('forge.test');
  });
});
