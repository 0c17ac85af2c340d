import { expect, it } from 'vitest';
import { parseAllowedHost } from '#core/network';
import { startSite, visitsTo } from '../support/web-site.js';
import { INIT, ONE_RESOURCE, PLAN, sh, startRig, workflow } from './rig.js';

const allowing = (...hosts) => ({ network: { allow: hosts.map(parseAllowedHost) } });

it('reaches the named server over HTTP and TLS, and no other by any way', async () => {
  const [rig, allowed, other] = await Promise.all([startRig(), startSite(), startSite()]);
  const { script, certificates, served } = visitsTo(allowed, other);
  const backend = new URL(rig.backend.address('app')).host;

  const planned = await rig.plan(
    { 'app/main.tf': ONE_RESOURCE, 'app/sites.pem': certificates },
    { ...workflow([sh(script), INIT, PLAN]), ...allowing('*', allowed.http, allowed.tls, backend) },
  );

  expect(planned.result, planned.log).toMatchObject({ outcome: 'changes' });
  expect(planned.log.match(/^served .*/gm)).toEqual(served);
  expect(other.wasReached()).toBe(false);
  expect(planned.refusals.listed).toEqual([
    { destination: other.http, reason: 'guarded-address', count: 1 },
    { destination: other.tls, reason: 'guarded-address', count: 1 },
  ]);
  expect(planned.shownLog).toContain(`--- network\nRefused ${other.http}: it leads to a loopback`);
  expect((await rig.apply(planned)).result.outcome).toBe('applied');
  expect(rig.backend.state('app').resources).toHaveLength(1);
});

it('opens the state endpoint under `none`, and nothing else of its server', async () => {
  const [rig, server] = await Promise.all([startRig(), startSite()]);
  const address = `http://${server.http}/base/internal/state`;
  const script = `
    curl -sS -d new "$TF_HTTP_ADDRESS?ID=1"
    curl -sS --noproxy '*' -X LOCK "$TF_HTTP_LOCK_ADDRESS"
    for path in /../runs /%2e%2e/runs x; do curl -sS --path-as-is "$TF_HTTP_ADDRESS$path"; done
    curl -sS http://${server.http}/healthz
    echo "descriptors" $(ls /proc/self/fd | grep -x .); env | grep NODE_; grep CapEff /proc/self/status
    exit 7`;

  const { log, result } = await rig.plan(
    {},
    {
      ...workflow([sh(script)]),
      ...allowing(),
      managedState: { address, username: 'planlock', password: 'state-password' },
    },
  );

  expect(log.match(/^served .*/gm)).toEqual([
    `served /base/internal/state?ID=1 for ${server.http} new`,
    `served /base/internal/state for ${server.http} `,
  ]);
  expect(log.match(/^Not the state endpoint$/gm)).toHaveLength(3);
  expect(log).toContain(`Refused ${server.http}: it is not in network.allow.`);
  // Those above 9 are whatever the shell that started the tests left open.
  expect(log).toMatch(/^descriptors 0 1 2 3\nCapEff:\s+0+$/m);
  expect(result.output).toContain('failed with exit code 7');
});

it('holds policy checks to the rule too', async () => {
  const [rig, other] = await Promise.all([startRig(), startSite()]);
  const steps = [sh(`curl -sS ${other.http}; curl -s --noproxy '*' ${other.http}; true`)];
  const policies = { steps, custom: true, conftestVersion: null, sets: [] };

  const { refusals } = await rig.plan(
    { 'app/backend.tf': '', 'app/main.tf': ONE_RESOURCE },
    { policies, ...allowing() },
  );

  expect(refusals.listed).toEqual([{ destination: other.http, reason: 'not-listed', count: 1 }]);
  expect(other.wasReached()).toBe(false);
});

it('refuses a network rule when there is no sandbox', async () => {
  const rig = await startRig({ execution: { sandbox: 'none' } });

  const { result, log } = await rig.plan({}, { ...workflow([sh('echo began')]), ...allowing() });

  expect(result).toEqual({ outcome: 'failed', output: expect.stringContaining('--sandbox=none') });
  expect(log).not.toContain('began');
});
