import { afterAll, beforeAll, describe } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { approving } from './scenarios/approving.js';
import { mainJourney } from './scenarios/main-journey.js';

// One file, so that all scenarios share one Gitea, server and browser.
const rig = new BrowserRig();

beforeAll(() => rig.start({ flags: { 'web-admins': 'carol', 'web-auditors': 'carol' } }));

afterAll(() => rig.stop());

describe('the main journey', () => {
  mainJourney(rig);
});
describe('approving', () => {
  approving(rig);
});
