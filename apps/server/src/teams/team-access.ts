import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { TeamGrant } from '#config/http-settings';
import type { CommandName } from '#core/command';
import { code, listed } from '#core/comment/markdown';
import type { Notice } from '#core/notice';
import { projectLabel, type ProjectRef } from '#core/project';
import { ForgeRefusedError } from '#forge/forge';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { PullView } from '../proposals/pull-reader.js';
import { askAuthzCommand } from './authz-command.js';
import { authzVariables } from './authz-variables.js';
import { atlantisNameOf, teamsAllowed } from './team-rules.js';

const COMMANDS_AT_ONCE = 4;

export interface TeamQuestion {
  user: string;
  command: CommandName;
  args: readonly string[];
  /** Those that the command would act on. Only `team_authz` asks for them. */
  projects: () => Promise<ProjectRef[]>;
}

/** Narrows, by team, which writers may give which command. It never stands in for write access. */
@Injectable()
export class TeamAccess {
  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  restricts({ repository }: PullView): boolean {
    const { repoConfig, http } = this.runtime.settings;
    return repoConfig.teamAuthz !== undefined || http.teamAllowlists.has(repository.forge.host);
  }

  /** Null if they may. An outage of the forge throws, so that the question is asked again. */
  async findRefusal(view: PullView, question: TeamQuestion): Promise<Notice | null> {
    const { repoConfig, http } = this.runtime.settings;
    const grants = http.teamAllowlists.get(view.repository.forge.host);
    const { command } = question;
    try {
      const message = repoConfig.teamAuthz
        ? await this.askOperator(repoConfig.teamAuthz, view, question)
        : grants && (await this.askAllowlist(grants, view, question));
      return message ? { kind: 'command-failed', command, message } : null;
    } catch (error) {
      if (!(error instanceof ForgeRefusedError)) throw error;
      return { kind: 'forge-refused', command, message: error.message };
    }
  }

  private async askAllowlist(grants: TeamGrant[], view: PullView, { user, command }: TeamQuestion) {
    const { forge, name } = view.repository;
    const teams = teamsAllowed(grants, command);
    if (teams.includes('*')) return null;
    if (teams.length === 0)
      return `The server's team allow-list gives ${code(command)} to no team. Ask whoever runs Planlock.`;
    const answers = await Promise.allSettled(
      teams.map((team) => forge.isTeamMember(name, team, user)),
    );
    // One list serves several organisations, and each may have only some of its teams.
    if (answers.some((answer) => answer.status === 'fulfilled' && answer.value)) return null;
    const errors = answers.flatMap((answer): unknown =>
      answer.status === 'rejected' ? answer.reason : [],
    );
    if (errors.length > 0)
      throw errors.find((error) => !(error instanceof ForgeRefusedError)) ?? errors[0];
    return `${code(user)} is in none of the teams that may ${code(command)}: ${listed(teams.map(code))}. Ask one of their members.`;
  }

  private async askOperator(commandLine: string, view: PullView, question: TeamQuestion) {
    const { forge, name: repo } = view.repository;
    const { user } = question;
    const command = atlantisNameOf(question.command);
    const [owner] = repo.split('/');
    const teams = (await forge.listTeamsOf(repo, user)).map((team) => `${owner}/${team}`);
    const ask = (project?: ProjectRef) =>
      askAuthzCommand(commandLine, {
        args: [command, repo, ...teams],
        variables: authzVariables(
          { repo, user, command, args: question.args },
          project && { pull: view.pull, project },
        ),
      });
    const refusal = `The server's \`team_authz\` command does not let ${code(user)} ${code(question.command)}`;

    const answer = await ask();
    if (answer === 'deny') return `${refusal}. Ask someone who may.`;
    if (answer !== 'pass') return `${refusal}: ${answer.failure}. Ask whoever runs Planlock.`;

    const projects = await question.projects();
    const limit = pLimit(COMMANDS_AT_ONCE);
    const answers = await Promise.all(projects.map((project) => limit(() => ask(project))));
    const denied = projects.flatMap((project, index) => {
      const one = answers[index];
      const why = typeof one === 'object' ? ` (${one.failure})` : '';
      return one === 'pass' ? [] : code(projectLabel(project)) + why;
    });
    if (denied.length === 0) return null;
    return `${refusal} ${listed(denied)}. Ask someone who may, or choose another project with \`-p\` or \`-d\`.`;
  }
}
