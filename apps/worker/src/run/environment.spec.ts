import { expect, it } from 'vitest';
import { passedVariables } from './environment.js';

it("passes on what is asked for, but not the host's plugin cache", () => {
  const env = { TF_LOG: 'info', TF_PLUGIN_CACHE_DIR: '/cache', ATLANTIS_GH_TOKEN: 'a' };
  expect(passedVariables(env, ['*'], [])).toEqual({ TF_LOG: 'info' });
});
