import { expect, it } from 'vitest';
import { findDifferences } from './differences.js';

const about = (...steps) =>
  findDifferences(JSON.stringify({ workflows: { w: { plan: { steps } } } }), 'repos.yaml').join();

it.each([
  [{ run: 'terragrunt plan -out $PLANFILE' }, 'No step selects a workspace'],
  [{ run: { command: 'a', output: 'hide' } }, 'stays hidden when it fails'],
  [{ env: { name: 'TF_CLI_CONFIG_FILE', value: 'a' } }, 'its plans are refused'],
])('points out a plan stage of %j', (step, note) => {
  expect(about(step)).toContain(note);
  expect(about({ run: 'a' }, 'plan')).not.toContain(note);
});
