import { readFileSync } from 'node:fs';
import { BlockList, isIPv6 } from 'node:net';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { CHART, COMPONENTS, EVERYTHING_ON, helm, IRSA_EXAMPLE, render } from './chart.js';
import { inRepo } from './run.js';

let plain;
let full;

beforeAll(async () => {
  [plain, full] = await Promise.all([render(), render({}, EVERYTHING_ON)]);
});

function secretsOf({ spec }) {
  const [{ env = [], envFrom }] = spec.containers;
  const names = [
    ...env.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
    ...envFrom.map(({ secretRef }) => secretRef?.name),
    ...spec.volumes.map(({ secret }) => secret?.secretName),
  ];
  return [...new Set(names.filter(Boolean))].toSorted();
}

it.each([IRSA_EXAMPLE, EVERYTHING_ON])('passes helm lint with %s', async (file) => {
  const args = ['lint', '--strict', CHART, '--kube-version=1.34.0', `--values=${file}`];

  expect(await helm(args)).toContain('0 chart(s) failed');
});

it('installs this version of Planlock', () => {
  const { version } = JSON.parse(readFileSync(inRepo('package.json'), 'utf8'));

  expect(plain.pod('server').spec.containers[0].image).toBe(
    `registry.example.com/planlock:${version}`,
  );
});

it("gives no component another's secrets or identity", () => {
  expect(COMPONENTS.map((name) => secretsOf(full.pod(name)))).toEqual([
    ['planlock-key', 'planlock-server'],
    ['planlock-plan-worker', 'read-credentials'],
    ['planlock-apply-worker', 'write-file', 'write-key'],
  ]);
  for (const name of COMPONENTS) {
    expect(plain.pod(name).spec).toMatchObject({
      serviceAccountName: plain.find('ServiceAccount', name).metadata.name,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
    });
  }
  expect(full.pod('server').spec.automountServiceAccountToken).toBe(true);
  expect(Object.keys(full.find('ConfigMap', 'plan-worker').data)).toEqual(['flags.yaml']);
});

it('relaxes only what bubblewrap needs, and only where it runs', async () => {
  const confined = {
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'] },
  };
  const contextOf = ({ spec }) => [spec.hostUsers, spec.containers[0].securityContext];
  const unconfined = { type: 'Unconfined' };

  expect(contextOf(plain.pod('server'))).toEqual([undefined, confined]);
  expect(contextOf(plain.pod('plan-worker'))).toEqual([
    false,
    { ...confined, procMount: 'Unmasked', seccompProfile: unconfined, appArmorProfile: unconfined },
  ]);
  expect(contextOf((await render({ sandbox: 'none' })).pod('plan-worker'))).toEqual([
    undefined,
    confined,
  ]);
  expect(contextOf(full.pod('plan-worker'))[1].readOnlyRootFilesystem).toBe(false);
});

it('gives an apply two hours to finish', () => {
  expect(plain.pod('apply-worker').spec.terminationGracePeriodSeconds).toBe(7200);
});

it('leaves the number of pods to an autoscaler', () => {
  expect(plain.find('Deployment').spec.replicas).toBe(2);
  expect(full.find('Deployment').spec).not.toHaveProperty('replicas');
});

it('rolls only the pods whose config changed', async () => {
  const rolledBy = async (values) => {
    const changed = await render(values);
    const checksum = (chart, name) => chart.pod(name).metadata.annotations['checksum/config'];
    return COMPONENTS.filter((name) => checksum(changed, name) !== checksum(plain, name));
  };

  expect(await rolledBy({ server: { repoConfig: 'repos: []' } })).toEqual(['server']);
  expect(await rolledBy({ planWorker: { config: { 'log-level': 'debug' } } })).toEqual([
    'plan-worker',
  ]);
});

describe('network policies', () => {
  const familyOf = (address) => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const holds = (address) => (cidr) => {
    const [network, bits] = cidr.split('/');
    const list = new BlockList();
    list.addSubnet(network, Number(bits), familyOf(network));
    return familyOf(network) === familyOf(address) && list.check(address, familyOf(address));
  };
  /** Reads the rendered policy. Nothing is sent. */
  const allows = (component, address, port) =>
    full
      .find('NetworkPolicy', component)
      .spec.egress.filter(({ ports }) => ports?.some((one) => one.port === port) ?? true)
      .some(
        ({ to }) =>
          to?.some(
            ({ ipBlock }) =>
              ipBlock && holds(address)(ipBlock.cidr) && !ipBlock.except?.some(holds(address)),
          ) ?? true,
      );

  it.each(['plan-worker', 'apply-worker'])('keep a %s from cloud metadata', (worker) => {
    const blocked = ['169.254.169.254', '169.254.170.23', 'fd00:ec2::254', 'fd00:ec2::23'];
    blocked.push('fd20:ce::254', '168.63.129.16', '10.9.0.5', 'fd12::5');
    blocked.push('192.0.0.192', 'fd00:42::42', 'fd00:a9fe:a9fe::1');
    const open = ['203.0.113.7', '10.1.2.3', '2001:db8::7'];

    expect([...blocked, ...open].filter((address) => allows(worker, address, 80))).toEqual(open);
    expect(allows(worker, '169.254.20.10', 53)).toBe(true);
    const { spec } = full.find('NetworkPolicy', worker);
    expect(spec.policyTypes).toEqual(['Ingress', 'Egress']);
    expect(spec.ingress).toBeUndefined();
    expect(spec.podSelector.matchLabels).toEqual(full.pod(worker).metadata.labels);
  });

  it("open one role's further rules to that role alone", () => {
    expect(allows('apply-worker', '10.9.1.1', 443)).toBe(true);
    expect(allows('plan-worker', '10.9.1.1', 443)).toBe(false);
  });

  it('still let workers in when the clients of servers are limited', () => {
    const [{ from }] = full.find('NetworkPolicy').spec.ingress;

    expect(from.slice(1).map(({ podSelector }) => podSelector.matchLabels)).toEqual([
      full.pod('plan-worker').metadata.labels,
      full.pod('apply-worker').metadata.labels,
    ]);
  });
});

describe('the ingress', () => {
  const passes = (path) =>
    full
      .find('Ingress')
      .spec.rules[0].http.paths.some(
        (rule) =>
          `/planlock${path}` === rule.path ||
          (rule.pathType === 'Prefix' && `/planlock${path}`.startsWith(`${rule.path}/`)),
      );

  it('passes webhooks, the API and every page of the console', () => {
    const routes = readFileSync(inRepo('apps/web/src/routes.tsx'), 'utf8');
    const pages = [...routes.matchAll(/path: '(\/[^']*)'/g)].map(([, path]) => path);
    const paths = [...pages, '/events', '/api/v1/runs', '/auth/password', '/assets/index.js'];

    expect(pages).toContain('/plans/:id');
    expect(
      paths.filter((path) => !passes(path)),
      'Add these to helm/planlock/templates/ingress.yaml',
    ).toEqual([]);
    expect(full.find('Ingress').spec.rules[0].host).toBe('tools.example.com');
  });

  it('passes neither /internal nor /metrics, in any case', () => {
    expect(['/internal/state', '/INTERNAL/state', '/metrics'].filter(passes)).toEqual([]);
  });
});

it('writes flags as a --config file', () => {
  expect(parse(plain.find('ConfigMap', 'plan-worker').data['flags.yaml'])).toEqual({
    'parallel-pool-size': 4,
  });
});

it.each([
  [{ image: { repository: '' } }, 'build the Dockerfile'],
  [{ server: { config: { 'repo-allowlist': '' } } }, 'Set server.config.repo-allowlist'],
  [{ server: { config: { 'artifact-store': '/data' } } }, 'would lose plans and state'],
  [{ server: { artifactClaim: 'artifacts' } }, 'Set only one of'],
  [{ server: { config: { 'gh-token': 'x' } } }, 'server.existingSecret as PLANLOCK_GH_TOKEN'],
  [{ planWorker: { config: { role: 'apply' } } }, 'planWorker.config.role is set by the chart'],
  [{ planWorker: { existingSecret: 'planlock-apply-worker' } }, 'same as applyWorker.existing'],
  [{ planWorker: { existingSecret: 'planlock-key' } }, 'same as server.existingKeySecret'],
  [
    { planWorker: { serviceAccount: { existingName: 'planlock-apply-worker' } } },
    'the same service account',
  ],
  [{ ingress: { enabled: true } }, 'takes its host from server.config.atlantis-url'],
  [{ planWorker: { replica: 3 } }, /schema.*replica/s],
  [{ planWorker: { repoConfig: 'repos: []' } }, /schema.*repoConfig/s],
  [{ sandbox: 'off' }, /schema.*sandbox/s],
  [{ applyWorker: { terminationGracePeriodSeconds: '2h' } }, /schema.*terminationGrace/s],
  [{ networkPolicy: { blockedCidrs: ['10.0.0.1'] } }, /schema.*blockedCidrs/s],
])('refuses %j', async (values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});
