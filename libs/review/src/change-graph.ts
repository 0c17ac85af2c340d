import type { ChangeGraph } from '#core/plan-review';
import { actionOf } from './changes.js';
import { blockOf, SOME_LOCAL, type Configuration, type Reference } from './configuration.js';
import type { ResourceChangeJson } from './plan-json.js';
import { directDependencies, type RecordedDependencies } from './recorded-dependencies.js';
import type { Redactor } from './redactor.js';
import { ReferenceFollower } from './reference-follower.js';

export function changeGraph(
  resources: ResourceChangeJson[],
  configuration: Configuration,
  recorded: RecordedDependencies,
  redactor: Redactor,
): ChangeGraph {
  const nodes = new Map<string, ChangeGraph['nodes'][number]>();
  for (const resource of resources) {
    const block = blockOf(resource.address);
    const node = nodes.get(block) ?? { address: redactor.redact(block), actions: [], instances: 0 };
    const action = actionOf(resource) ?? 'unknown';
    if (!node.actions.includes(action)) node.actions.push(action);
    node.instances++;
    nodes.set(block, node);
  }

  const passages = new ReferenceFollower((target) => configuration.passages.get(target));
  const dependenciesOf = (block: string): Reference[] => {
    const declared = configuration.dependenciesOf(block);
    const targets = passages.follow(declared ?? []).map(({ target }) => target);
    // The state knows what a deleted block depended on, and what lies behind local values.
    const fromState = !declared || targets.includes(SOME_LOCAL);
    return [...targets, ...(fromState ? directDependencies(recorded, block) : [])].map(
      (target) => ({ target }),
    );
  };
  const unchanged = new ReferenceFollower((target) =>
    nodes.has(target) ? undefined : dependenciesOf(target),
  );
  const edges = [...nodes].flatMap(([block, { address: from }]) =>
    unchanged.follow(dependenciesOf(block)).flatMap(({ target }) => {
      const to = nodes.get(target)?.address ?? from;
      return to === from ? [] : { from, to };
    }),
  );
  return { nodes: [...nodes.values()], edges };
}
