import type { ChangeAction, ResourceChange } from '../api/types';

export interface ActionGroup {
  action: ChangeAction;
  modules: { module: string; resources: ResourceChange[] }[];
  /** How many more change nothing but `tags_all`. */
  folded?: number;
}

/** Keeps the server's order, so that another page only adds to the end. */
export function groupResources(resources: ResourceChange[]): ActionGroup[] {
  const groups: ActionGroup[] = [];
  for (const resource of resources) {
    const { action, module, standsFor } = resource;
    if (groups.at(-1)?.action !== action) groups.push({ action, modules: [] });
    if (standsFor !== undefined) {
      groups.at(-1)!.folded = standsFor;
      continue;
    }
    const { modules } = groups.at(-1)!;
    if (modules.at(-1)?.module !== module) modules.push({ module, resources: [] });
    modules.at(-1)!.resources.push(resource);
  }
  return groups;
}
