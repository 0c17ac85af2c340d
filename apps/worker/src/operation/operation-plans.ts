import { UserError } from '#core/errors';
import { INSTANCE_KEY } from '#core/instance-key';
import { actionOf } from '#review/changes';
import type { PlanJson, ResourceChangeJson } from '#review/plan-json';

// An operation is reviewed, and checked against policies, as the plan that would do the same.

export interface Preview {
  plan: PlanJson;
  text: string;
}

export function planOf(changes: ResourceChangeJson[]): PlanJson {
  return {
    format_version: '1.2',
    errored: false,
    variables: {},
    resource_changes: changes,
    resource_drift: [],
    output_changes: {},
    action_invocations: [],
    configuration: {},
  };
}

/** `real` is the plan of the import block. Of its changes only the import itself will happen. */
export function importPreview(real: PlanJson, address: string): Preview {
  const found = real.resource_changes.find((one) => one.address === address);
  if (!found?.change.importing) {
    throw new UserError(
      found
        ? `${address} is in the state already. To import another object there, remove it with "state rm" first.`
        : `${address} is not a resource of this configuration. Add its block, and name its index or key if it has one.`,
    );
  }
  const { before, before_sensitive, importing } = found.change;
  const { action_reason: _, ...resource } = found;
  const change = {
    actions: ['no-op'],
    importing,
    before: null,
    after: before,
    after_sensitive: before_sensitive,
  };
  const action = actionOf(found);
  const next =
    action === 'import'
      ? 'It matches the configuration.'
      : `It differs from the configuration: the plan that follows will ${action} it.`;
  return {
    plan: {
      ...real,
      resource_changes: [{ ...resource, change }],
      resource_drift: [],
      output_changes: {},
      action_invocations: [],
    },
    text: `${address} will be imported. ${next}`,
  };
}

/** `removed` are the instances that the engine would forget. */
export function removalPreview(removed: string[], addresses: string[]): Preview {
  const covers = (address: string) => (instance: string) =>
    instance === address || ['.', '['].some((next) => instance.startsWith(address + next));
  const unknown = addresses.filter((address) => !removed.some(covers(address)));
  if (unknown.length > 0) throw new UserError(`The state has nothing at ${unknown.join(', ')}.`);
  return {
    plan: planOf(removed.map(forgotten)),
    text: removed.map((address) => `${address} will be removed from the state.`).join('\n'),
  };
}

const PARTS = new RegExp(
  String.raw`^((?:module\.[^.[]+(?:${INSTANCE_KEY})?\.)*)(data\.)?([^.]+)\.`,
);

function forgotten(address: string): ResourceChangeJson {
  const [, module, data, type] = PARTS.exec(address) ?? [];
  return {
    address,
    ...(module && { module_address: module.slice(0, -1) }),
    mode: data ? 'data' : 'managed',
    type,
    change: { actions: ['forget'] },
  };
}
