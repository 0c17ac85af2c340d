import { expect, it } from 'vitest';
import { pluginChannelEnv } from './plugin-channel.js';

const OWN = ['registry.terraform.io/hashicorp/aws', 'registry.opentofu.org/hashicorp/random'];

it("spares the keys for the engine makers' providers in a sandbox", () => {
  expect(pluginChannelEnv({ isSandboxed: true, providers: OWN })).toEqual({
    TF_DISABLE_PLUGIN_TLS: '1',
  });
});

it.each([
  ['without a sandbox', false, OWN],
  ["beside another maker's provider", true, [...OWN, 'registry.terraform.io/acme/thing']],
  ['for a namesake on another registry', true, ['example.test/hashicorp/aws']],
  ['when the providers are not known', true, []],
])('keeps them %s', (_, isSandboxed, providers) => {
  expect(pluginChannelEnv({ isSandboxed, providers })).toEqual({});
});
