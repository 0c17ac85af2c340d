import { INSTANCE_KEY } from '#core/instance-key';
import type { ResourceChangeJson } from '../plan-json.js';

const KEY = new RegExp(INSTANCE_KEY, 'g');

/** The same for all items of a `count` list, of resources or of modules. */
export function withoutIndexes(address: string): string {
  return address.replace(KEY, (key) => (key.startsWith('["') ? key : '[*]'));
}

export function keysIn(address: string): string[] {
  return address.match(KEY) ?? [];
}

export function moduleOf(resource: ResourceChangeJson): string {
  return resource.module_address ?? '';
}

export function localAddressOf(resource: ResourceChangeJson): string {
  return resource.address.slice(moduleOf(resource).length).replace(/^\./, '');
}
