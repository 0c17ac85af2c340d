import { Injectable } from '@nestjs/common';
import type { Command } from '#core/command';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, selectsAll, type ProjectRef } from '#core/project';
import { Database } from '../database/database.js';
import type { Surveyed } from '../planning/surveyor.js';
import { Proposals } from '../proposals/proposals.js';
import { TeamAccess } from '../teams/team-access.js';

/** Puts a comment's or a click's command to the team allow-list. */
@Injectable()
export class CommandTeams {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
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

  private async projectsOf(view: Surveyed, { name, selector }: Command): Promise<ProjectRef[]> {
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    const projects: ProjectRef[] = members
      .map(({ project }) => project)
      .filter((project) => matchesSelector(project, selector));
    // These may bring a project into the pull.
    if (view.survey && name === 'plan') {
      const { changed, checkout } = view.survey.found;
      if (selectsAll(selector)) projects.push(...changed.map(({ project }) => project));
      else projects.push(checkout.select(selector));
    }
    return [...new Map(projects.map(refOf).map((ref) => [JSON.stringify(ref), ref])).values()];
  }
}
