import { Injectable } from '@nestjs/common';
import type { Command, CommandName } from '#core/command';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, type ProjectRef } from '#core/project';
import { Database } from '../database/database.js';
import type { Surveyed } from '../planning/surveyor.js';
import { Proposals } from '../proposals/proposals.js';
import { TeamAccess } from '../teams/team-access.js';
import { Selection } from './selection.js';

const REACH_BEYOND_THE_PULL: CommandName[] = ['plan', 'import', 'state', 'recover', 'version'];

/** Puts a comment's or a click's command to the team allow-list. */
@Injectable()
export class CommandTeams {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    private readonly selection: Selection,
    private readonly teams: TeamAccess,
  ) {}

  findRefusal(view: Surveyed, user: string, command: Command): Promise<Notice | null> {
    return this.teams.findRefusal(view, {
      user,
      command: command.name,
      args: 'args' in command ? command.args : [],
      projects: () => this.projectsOf(view, command),
    });
  }

  private async projectsOf(view: Surveyed, command: Command): Promise<ProjectRef[]> {
    const selector = await this.selection.readPatterns(view, command.selector);
    if (view.survey && REACH_BEYOND_THE_PULL.includes(command.name))
      return (await this.selection.projects(view, view.survey, selector)).map(refOf);
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    return members
      .map(({ project }) => refOf(project))
      .filter((project) => matchesSelector(project, selector));
  }
}
