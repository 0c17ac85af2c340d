import { Controller } from '@nestjs/common';
import type { Input, Output } from '#api/endpoints';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { graphPart } from './graph-part.js';
import { pageOf } from './paging.js';
import { PlanReader } from './plan-reader.js';

const MOST_USES = 5;

@Controller()
export class ReviewController {
  constructor(private readonly plans: PlanReader) {}

  @Route('listPlanHazards')
  async hazards(
    @Caller() caller: Principal,
    @Given() input: Input<'listPlanHazards'>,
  ): Promise<Output<'listPlanHazards'>> {
    const hazards = (await this.plans.hazardsOf(await this.plans.require(caller, input.id))) ?? [];
    return pageOf(
      hazards.filter(({ rule }) => rule === (input.rule ?? rule)),
      input,
    );
  }

  @Route('listAwaitedValues')
  async awaited(
    @Caller() caller: Principal,
    @Given() input: Input<'listAwaitedValues'>,
  ): Promise<Output<'listAwaitedValues'>> {
    const { awaited = [] } = await this.plans.reviewOf(await this.plans.require(caller, input.id));
    const page = pageOf(awaited, input);
    const items = page.items.map(({ usedBy, ...value }) => ({
      ...value,
      usedBy: usedBy
        .toSorted((a, b) => Number(b.forcesReplacement) - Number(a.forcesReplacement))
        .slice(0, MOST_USES),
      uses: usedBy.length,
    }));
    return { ...page, items };
  }

  @Route('getPlanGraph')
  async graph(
    @Caller() caller: Principal,
    @Given() { id, around }: Input<'getPlanGraph'>,
  ): Promise<Output<'getPlanGraph'>> {
    const { graph } = await this.plans.reviewOf(await this.plans.require(caller, id));
    return { graph: graph ? graphPart(graph, around) : null };
  }
}
