import { EFFECT, LOST, NOTHING, words, type Cloud } from './cloud.js';

/** The provider has most kinds twice. */
const kinds = (text: string) => words(text).flatMap((kind) => [kind, `${kind}_v1`]);

const ROLES = kinds('role cluster_role');
const BINDINGS = kinds('role_binding cluster_role_binding');
const RETAINED = { path: 'spec.persistent_volume_reclaim_policy', is: ['Retain'] };

export const KUBERNETES: Cloud = {
  ...NOTHING,
  prefix: 'kubernetes_',
  holders: {
    [LOST.disk]: kinds('persistent_volume persistent_volume_claim'),
    [LOST.container]: kinds('namespace'),
  },
  keptBy: [RETAINED],
  uniqueNames: {
    'metadata.name': kinds(`
      namespace deployment stateful_set job cron_job pod service ingress config_map secret
      service_account role role_binding cluster_role cluster_role_binding network_policy
      persistent_volume persistent_volume_claim storage_class`),
  },
  scope: ['metadata.namespace'],
  guards: [{ ...RETAINED, effect: 'its data is deleted with its claim' }],
  ingress: [
    { types: kinds('service'), rules: 'spec', sources: ['load_balancer_source_ranges'] },
    {
      types: kinds('network_policy'),
      rules: 'spec.ingress',
      sources: ['from.ip_block.cidr'],
      traffic: { blocks: 'ports', orAll: true, protocol: 'protocol', ranges: ['port'] },
    },
  ],
  targets: ['subject.name', 'role_ref.name'].map((path) => ({ types: BINDINGS, path })),
  wildcards: [
    { types: ROLES, path: 'rule.verbs', is: ['*'], effect: EFFECT.everything },
    { types: ROLES, path: 'rule.resources', is: ['*'], effect: 'covers every resource' },
    { types: BINDINGS, path: 'role_ref.name', is: ['cluster-admin'], effect: EFFECT.everything },
    {
      types: BINDINGS,
      path: 'subject.name',
      is: ['system:anonymous', 'system:unauthenticated', 'system:authenticated'],
      effect: EFFECT.everyone,
    },
  ],
};
