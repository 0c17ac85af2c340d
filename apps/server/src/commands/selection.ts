import { Injectable } from '@nestjs/common';
import { inlineCode } from '#core/comment/inline-code';
import { UserError } from '#core/errors';
import {
  DEFAULT_WORKSPACE,
  refOf,
  selectsAll,
  type ProjectRef,
  type ProjectSelector,
} from '#core/project';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import type { Survey } from '../planning/survey.js';
import type { Surveyed } from '../planning/surveyor.js';
import { Proposals } from '../proposals/proposals.js';
import { withPatterns } from './selector-patterns.js';

/** Works out which projects `-d`, `-w` and `-p` mean. */
@Injectable()
export class Selection {
  constructor(
    private readonly database: Database,
    private readonly proposals: Proposals,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async readPatterns(view: Surveyed, selector: ProjectSelector): Promise<ProjectSelector> {
    if ((selector.dir ?? selector.name) === undefined) return selector;
    return withPatterns(selector, {
      projects: await this.known(view),
      regexpProjects: this.runtime.settings.commentRules.regexpProjects,
      allowedRegexpPrefixes: view.survey?.found.checkout.allowedRegexpPrefixes ?? [],
    });
  }

  /** With no selector, the pull's projects. Throws a `UserError` if a selector fits none. */
  async projects(view: Surveyed, survey: Survey, selector: ProjectSelector): Promise<ProjectRef[]> {
    const { fits, dir, name = '', workspace = DEFAULT_WORKSPACE } = selector;
    if (selectsAll(selector)) return distinct(survey, await this.ofPull(view));
    if (!fits) return [survey.select(selector)];
    const fitting = distinct(survey, (await this.known(view)).filter(fits));
    if (fitting.length > 0) return fitting;
    throw new UserError(
      dir === undefined
        ? `No project's whole name matches ${inlineCode(name)}.`
        : `No project in the workspace ${inlineCode(workspace)} matches ${inlineCode(dir)}. A glob chooses among the projects that are declared, or that this pull changes; \`-w\` chooses the workspace.`,
    );
  }

  private async known(view: Surveyed): Promise<ProjectRef[]> {
    return [...(view.survey?.found.checkout.declaredProjects ?? []), ...(await this.ofPull(view))];
  }

  private async ofPull(view: Surveyed): Promise<ProjectRef[]> {
    const members = await this.database.transaction((tx) => this.proposals.members(tx, view));
    return [...(view.survey?.found.changed ?? []), ...members].map(({ project }) => refOf(project));
  }
}

function distinct(survey: Survey, projects: ProjectRef[]): ProjectRef[] {
  return [...new Map(projects.map((project) => [survey.identify(project), project])).values()];
}
