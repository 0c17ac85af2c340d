import { expect, it } from 'vitest';
import { ENGINE_NAMES, startRig } from './rig.js';

const shown = (value) => value.text ?? value.kind;
const rows = (attributes) =>
  attributes.map(
    (one) =>
      `${one.path}: ${shown(one.before)} > ${shown(one.after)}${one.forcesReplacement ? '!' : ''}`,
  );

const main = (word, more) => `
  resource "terraform_data" "tags" { input = { Name = "${word}", Team = "same" } }
  resource "terraform_data" "pin" { input = { pin = sensitive("${word[0]}7") } }
  resource "random_pet" "pet" { prefix = "${word}" }
  output "word" { value = ["${word}"] }
  output "pin" {
    value     = "${word[0]}7"
    sensitive = true
  }
  ${more}`;

it.each(ENGINE_NAMES)('reviews the attributes of a plan by %s', async (engine) => {
  const rig = await startRig({ engine });
  const gone = 'resource "terraform_data" "gone" { input = sensitive("z7") }';
  await rig.apply(await rig.plan({ 'app/main.tf': main('old', gone) }));

  const { result } = await rig.plan({
    'app/main.tf': main('new', 'module "inner" { source = "./inner" }'),
    'app/inner/main.tf': 'resource "terraform_data" "made" { input = [1, true] }',
  });

  const { resources, outputs } = result.review;
  const named = (name) => resources.find(({ address }) => address.endsWith(`.${name}`));
  expect(rows(named('tags').attributes)).toEqual([
    'input.Name: "old" > "new"',
    'output: { Name = "old", Team = "same" } > unknown',
  ]);
  expect(rows(named('pin').attributes)).toEqual([
    'input.pin: sensitive > sensitive',
    'output: sensitive > unknown',
  ]);
  expect(named('pet').note).toBe('A changed attribute cannot be updated in place.');
  expect(rows(named('pet').attributes)[0]).toBe('prefix: "old" > "new"!');
  expect(named('gone').note).toBe('It is no longer in the configuration.');
  expect(rows(named('gone').attributes)).toContain('output: sensitive > absent');
  expect(named('made')).toMatchObject({ module: 'module.inner', note: null, attributesOmitted: 0 });
  expect(rows(named('made').attributes)).toEqual([
    'id: absent > unknown',
    'input[0]: absent > 1',
    'input[1]: absent > true',
    'output: absent > unknown',
  ]);
  expect(rows(outputs)).toEqual(['pin: sensitive > sensitive', 'word: ["old"] > ["new"]']);
  expect(JSON.stringify(result.review)).not.toMatch(/"[onz]7/);
});
