import { memberOf } from '#core/json';
import { blockOf, listOf } from './configuration.js';
import type { PlanJson } from './plan-json.js';

/** For each block, all that it depended on when last applied, directly or not. */
export type RecordedDependencies = Map<string, Set<string>>;

export function recordedDependencies(plan: PlanJson): RecordedDependencies {
  const recorded: RecordedDependencies = new Map();
  const modules = [memberOf(memberOf(plan.prior_state, 'values'), 'root_module')];
  for (const module of modules) {
    for (const child of listOf(memberOf(module, 'child_modules'))) modules.push(child);
    for (const resource of listOf(memberOf(module, 'resources'))) {
      const block = blockOf(String(memberOf(resource, 'address')));
      const names = recorded.get(block) ?? new Set();
      for (const name of listOf(memberOf(resource, 'depends_on'))) names.add(String(name));
      recorded.set(block, names);
    }
  }
  return recorded;
}

/** Leaves out those that the block has through another. */
export function directDependencies(recorded: RecordedDependencies, block: string): string[] {
  const reach = (name: string) => recorded.get(name)?.size ?? 0;
  const implied = new Set<string>();
  return [...(recorded.get(block) ?? [])]
    .toSorted((a, b) => reach(b) - reach(a))
    .filter((name) => {
      if (implied.has(name)) return false;
      for (const further of recorded.get(name) ?? []) implied.add(further);
      return true;
    });
}
