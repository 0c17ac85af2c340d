import { expect, it } from 'vitest';
import { stagesOf } from './operation-stages.js';

const step = (word): any =>
  word.includes(' ')
    ? { kind: 'run', command: word, output: 'show' }
    : word === word.toUpperCase()
      ? { kind: 'env', name: word, value: '' }
      : { kind: word, extraArgs: [] };

function split(stages) {
  const all = {
    plan: ['READ', 'init', 'validate', 'plan', 'echo planned'],
    apply: ['WRITE', 'echo applying', 'apply'],
    ...stages,
  };
  const workflow: any = Object.fromEntries(
    Object.entries<string[]>(all).map(([name, words]) => [name, words.map(step)]),
  );
  const { preview, write } = stagesOf(workflow, { kind: 'state-rm', addresses: ['a.b'] });
  return [preview, write].map(({ steps }) =>
    steps.map((one: any) => one.command ?? one.name ?? one.kind).join(),
  );
}

it.each([
  [{}, ['READ,init,state_rm', 'WRITE,state_rm']],
  [{ plan: ['tofu init', 'tofu plan -out $PLANFILE'] }, ['tofu init,state_rm', 'WRITE,state_rm']],
  [{ plan: ['tofu init && tofu plan -out $PLANFILE'] }, ['init,state_rm', 'WRITE,state_rm']],
  [{ stateRm: ['state_rm'] }, ['READ,init,state_rm', 'state_rm']],
  [
    { stateRm: ['OWN', 'echo a', 'init', 'state_rm', 'echo b'] },
    ['OWN,echo a,init,state_rm', 'OWN,state_rm,echo b'],
  ],
])('splits %j into a preview and a write', (stages, expected) => {
  expect(split(stages)).toEqual(expected);
});

it.each([
  [['state_rm', 'apply'], 'no step of another stage'],
  [['state_rm', 'state_rm'], 'may have one state_rm step'],
  [['TF_DATA_DIR', 'state_rm'], 'sets TF_DATA_DIR itself'],
])('refuses the stage %j', (stateRm, message) => {
  expect(() => split({ stateRm })).toThrow(message);
});
