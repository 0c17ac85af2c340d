import { Injectable } from '@nestjs/common';
import { matchesSelector, refOf } from '#core/project';
import { Database } from '../database/database.js';
import { Proposals } from '../proposals/proposals.js';
import { reply, withoutSurvey, type CommandRequest, type Effect } from './command-handler.js';
import { Selection } from './selection.js';

@Injectable()
export class VersionCommand {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly selection: Selection,
  ) {}

  async prepare({ view, command }: CommandRequest): Promise<Effect> {
    const { survey } = view;
    if (!survey) return withoutSurvey(view, 'version');
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const answers = [];
    for (const project of await this.selection.projects(view, survey, command.selector)) {
      const plan = members.find((one) => matchesSelector(one.project, { exactly: project }))?.plan;
      // A plan is applied with the engine that made it.
      const engine = plan?.engine ?? (await survey.target(project, [])).engine;
      answers.push({ project: refOf(project), engine });
    }
    if (answers.length === 0)
      return reply({ kind: 'nothing-to-do', command: 'version', selected: false });
    return reply({ kind: 'versions', answers });
  }
}
