import { afterAll, beforeAll, expect, it } from 'vitest';
import { startApiServer } from './api-server.js';
import { CHART, COMPONENTS, EVERYTHING_ON, helm, render, REQUIRED_VALUES } from './chart.js';

/** Stands in for the Prometheus Operator's, and takes any fields. */
const SERVICE_MONITORS = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'servicemonitors.monitoring.coreos.com' },
  spec: {
    group: 'monitoring.coreos.com',
    scope: 'Namespaced',
    names: { kind: 'ServiceMonitor', plural: 'servicemonitors' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        },
      },
    ],
  },
};

let api;

beforeAll(async () => {
  api = await startApiServer();
  await api.kubectl(['create', '--filename=-'], SERVICE_MONITORS);
}, 600_000);

afterAll(() => api?.stop());

function install(namespace, file, values = {}) {
  const args = ['upgrade', '--install', 'planlock', CHART, `--values=${file}`];
  return helm([...args, `--namespace=${namespace}`, '--create-namespace'], values, api.kubeconfig);
}

/** Some rules hold only for pods, and no controller is there to make them. */
async function tryPod(namespace, { metadata, spec }) {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'tried' }, spec };
  const args = ['create', `--namespace=${namespace}`, '--dry-run=server', '--validate=strict'];
  return JSON.parse(await api.kubectl([...args, '--output=json', '--filename=-'], pod));
}

it('installs with the defaults and upgrades to everything on, with no field dropped', async () => {
  for (const file of [REQUIRED_VALUES, EVERYTHING_ON]) {
    expect(await install('tools', file)).toContain('STATUS: deployed');

    const chart = await render({}, file);
    const list = { apiVersion: 'v1', kind: 'List', items: chart.objects };
    const args = ['get', '--namespace=tools', '--output=json', '--filename=-'];
    expect(JSON.parse(await api.kubectl(args, list)).items).toMatchObject(chart.objects);
    for (const name of ['plan-worker', 'apply-worker']) {
      expect((await tryPod('tools', chart.pod(name))).spec).toMatchObject({
        hostUsers: false,
        containers: [{ securityContext: { procMount: 'Unmasked' } }],
      });
    }
  }
});

it('meets the restricted Pod Security Standard, but for workers with bubblewrap', async () => {
  await install('strict', REQUIRED_VALUES);
  const label = 'pod-security.kubernetes.io/enforce=restricted';
  await api.kubectl(['label', 'namespace', 'strict', label]);
  const [sandboxed, bare] = [await render(), await render({ sandbox: 'none' })];

  await expect(tryPod('strict', sandboxed.pod('plan-worker'))).rejects.toThrow('PodSecurity');
  for (const pod of [sandboxed.pod('server'), ...COMPONENTS.map(bare.pod)]) {
    await expect(tryPod('strict', pod)).resolves.toHaveProperty('kind', 'Pod');
  }
});

it('is refused with a field that Kubernetes does not know', async () => {
  const values = { server: { securityContext: { runAsUsr: 1 } } };

  await expect(install('typo', REQUIRED_VALUES, values)).rejects.toThrow('runAsUsr');
});
