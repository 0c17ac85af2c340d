import { afterAll, beforeAll, describe } from 'vitest';
import { BrowserRig } from '../support/browser/browser-rig.js';
import { administering } from './scenarios/administering.js';
import { everyPage } from './scenarios/every-page.js';
import { signingIn } from './scenarios/signing-in.js';

const rig = new BrowserRig();

beforeAll(() =>
  rig.start({
    flags: {
      'web-admins': 'carol',
      'web-auditors': 'carol,group:audit',
      'oidc-user-map': 'robert@example.test=bob',
      'oidc-scopes': 'openid,email,groups',
      'web-basic-auth': 'true',
      'web-username': 'team',
      'web-password': 'password-of-the-tests',
    },
    oidcPeople: { robert: {}, ines: { groups: ['audit'] } },
  }),
);

afterAll(() => rig.stop());

describe('administering', () => {
  administering(rig);
});
describe('every page', () => {
  everyPage(rig);
});
describe('signing in', () => {
  signingIn(rig);
});
