import { entriesOf, memberOf } from '#core/json';
import type { PlanJson } from '../plan-json.js';

/** The blocks of all modules, by their addresses, which have no keys. */
export interface Configuration {
  resources: Map<string, unknown>;
  moduleCalls: Map<string, unknown>;
}

export function configurationOf(plan: PlanJson | null): Configuration {
  const found: Configuration = { resources: new Map(), moduleCalls: new Map() };
  const visit = (module: unknown, prefix: string): void => {
    for (const [, block] of entriesOf(memberOf(module, 'resources'))) {
      const address = memberOf(block, 'address');
      if (typeof address === 'string') found.resources.set(prefix + address, block);
    }
    for (const [name, call] of entriesOf(memberOf(module, 'module_calls'))) {
      found.moduleCalls.set(`${prefix}module.${name}`, call);
      visit(memberOf(call, 'module'), `${prefix}module.${name}.`);
    }
  };
  visit(plan?.configuration.root_module, '');
  return found;
}
