import { destroys, type GroundedPlan, type Placed } from '#core/gate/order';
import type { ProjectRef } from '#core/project';
import { dependencyName, Order } from '#projects/order';
import type { Project, ProjectIndex } from '#projects/project-index';

/** Where projects stand in the order of one pull. */
export class Placement {
  private readonly head: Order;
  private readonly former: Order | null;

  constructor(
    private readonly checkout: ProjectIndex,
    private readonly base: ProjectIndex | null,
    private readonly keyOf: (project: ProjectRef) => string,
  ) {
    this.head = new Order(checkout);
    this.former = base && new Order(base);
  }

  dependenciesOf(project: Project): { name: string; projectKey: string }[] {
    return this.head
      .dependenciesOf(project)
      .map((one) => ({ name: dependencyName(one), projectKey: this.keyOf(one) }));
  }

  cycleOf(project: Project): string[] | null {
    return this.head.upstreamOf(project).cycle;
  }

  of(ref: ProjectRef, plan: GroundedPlan | null): Placed {
    const inBase = this.base?.find(ref);
    const project = (plan?.removal && inBase) || this.checkout.find(ref);
    const keys = (projects: Project[] = []) => new Set(projects.map(this.keyOf));
    return {
      key: this.keyOf(project),
      name: dependencyName(project),
      group: project.executionOrderGroup,
      destroys: plan !== null && destroys(plan),
      upstream: keys(plan?.removal ? [] : this.head.upstreamOf(project).upstream),
      formerUpstream: keys(inBase && this.former?.upstreamOf(inBase).upstream),
    };
  }
}
