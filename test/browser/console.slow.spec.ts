import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { program, tools } from '../support/tools.js';
import { accepting } from './scenarios/accepting.js';
import { reviewing } from './scenarios/reviewing.js';
import { scaledOut, watchingWorkers } from './scenarios/workers.js';

const rig = new BrowserRig();

const REPOS = {
  repos: [
    {
      id: '/.*/',
      managed_state: true,
      rules: [
        { dir: 'strict', hazards: { destroy: 'accept', 'runs-code': 'accept' } },
        { dir: 'closed', hazards: { 'open-to-world': 'block', 'reverts-drift': 'off' } },
      ],
    },
  ],
  policies: {
    owners: { users: ['carol'] },
    policy_sets: [
      { name: 'naming', path: join(import.meta.dirname, 'naming.rego'), source: 'local' },
    ],
  },
};

beforeAll(async () =>
  rig.start({
    repos: JSON.stringify(REPOS),
    flags: { 'web-admins': 'carol', 'web-auditors': 'carol', 'enable-policy-checks': 'true' },
    env: { PATH: `${tools.path}:${dirname(await program('conftest'))}` },
  }),
);

afterAll(() => rig.stop());

describe('reviewing', () => {
  reviewing(rig);
});
describe('accepting', () => {
  accepting(rig);
});
describe('the workers of one server', () => {
  watchingWorkers(rig);
});
describe('scaled out', () => {
  scaledOut(rig);
});
