import { Controller } from '@nestjs/common';
import { In } from 'typeorm';
import type { Input, Output } from '#api/endpoints';
import { refOf } from '#core/project';
import { Caller, type Principal } from '../auth/principal.js';
import { Given, Route } from '../auth/route.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import { LockReader } from '../locks/lock-reader.js';
import { whereLive } from '../proposals/awaited-merge.js';
import { Proposal } from '../proposals/proposal.entity.js';
import { Proposals } from '../proposals/proposals.js';
import { problemText } from '../reports/text/blocker-text.js';
import { sayWith } from '../reports/text/markdown.js';
import { Visibility } from '../repositories/visibility.js';
import { inConsoleWords } from './console-words.js';
import { InboxReader } from './inbox-reader.js';
import { keyOf } from './key-of.js';
import { mapPage, pageOf, queryPage } from './paging.js';
import { viewPlan, viewPull } from './views.js';

@Controller()
export class PullsController {
  constructor(
    private readonly database: Database,
    private readonly visibility: Visibility,
    private readonly proposals: Proposals,
    private readonly locks: LockReader,
    private readonly inbox: InboxReader,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Route('listInbox')
  async listInbox(
    @Caller() caller: Principal,
    @Given() input: Input<'listInbox'>,
  ): Promise<Output<'listInbox'>> {
    const page = pageOf(await this.inbox.read(caller, input.section), input);
    const shown = await this.database.read((tx) =>
      mapPage(page, async ({ kind, pull, project, plan, runId }) => ({
        kind,
        runId,
        pull: await viewPull(tx, pull),
        project: refOf(project),
        plan: plan && (await viewPlan(tx, plan)),
      })),
    );
    return { ...shown, total: page.total };
  }

  @Route('listPulls')
  async list(
    @Caller() caller: Principal,
    @Given() input: Input<'listPulls'>,
  ): Promise<Output<'listPulls'>> {
    const where = whereLive({ repoId: In(await this.visibility.readableRepos(caller)) });
    return this.database.read(async (tx) => {
      const page = await queryPage(input, (range) =>
        tx.find(Proposal, { ...range, where, order: { repoId: 'ASC', number: 'DESC' } }),
      );
      return mapPage(page, (proposal) => this.view(tx, proposal));
    });
  }

  @Route('getPull')
  async get(
    @Caller() caller: Principal,
    @Given() { id }: Input<'getPull'>,
  ): Promise<Output<'getPull'>> {
    const proposal = await this.visibility.requireBy(caller, Proposal, { id: keyOf(id) });
    return this.database.read((tx) => this.view(tx, proposal));
  }

  private async view(tx: Transaction, proposal: Proposal): Promise<Output<'getPull'>> {
    const { problem, repoId } = proposal;
    const wait = await this.locks.waitOf(tx, proposal);
    const view: Output<'getPull'> = {
      ...(await viewPull(tx, proposal)),
      problem:
        problem &&
        inConsoleWords(
          proposal,
          problemText(problem, sayWith(this.runtime.settings.executableName)),
        ),
      waitsFor: [],
      projects: [],
    };
    for (const member of await this.proposals.members(tx, proposal)) {
      const project = refOf(member.project);
      view.projects.push({
        project,
        applied: member.project.applied !== 'no',
        plan: member.plan && (await viewPlan(tx, member.plan)),
      });
      const behind = wait?.behind.find(({ key }) => key === member.project.projectKey);
      if (behind)
        view.waitsFor.push({
          project,
          place: behind.place,
          holder: await viewPull(tx, { repoId, number: behind.holder }),
        });
    }
    return view;
  }
}
