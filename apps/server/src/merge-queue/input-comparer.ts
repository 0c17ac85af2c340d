import { Injectable } from '@nestjs/common';
import { digestOf } from '#core/digest';
import { UserError } from '#core/errors';
import { refOf } from '#core/project';
import { touchedBy } from '#git/overlay';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database } from '../database/database.js';
import { HookFiles } from '../hooks/hook-files.js';
import { PreHooks, type HookState } from '../planning/pre-hooks.js';
import { Removals } from '../planning/removals.js';
import { Survey } from '../planning/survey.js';
import { Surveyor } from '../planning/surveyor.js';
import type { PullView } from '../proposals/pull-reader.js';
import { fetchCommits } from './queue-commits.js';
import type { QueuedPull } from './queued-pulls.js';
import type { Comparison, QueueProblem } from './verdict.js';

/** Compares a queue's commit with the plans of its pulls, from git objects alone. */
@Injectable()
export class InputComparer {
  constructor(
    private readonly database: Database,
    private readonly surveyor: Surveyor,
    private readonly preHooks: PreHooks,
    private readonly hookFiles: HookFiles,
    private readonly removals: Removals,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  /** Each pull sees the commit with the files that its own hooks wrote, as its plans did. */
  async compare(pulls: QueuedPull[], baseSha: string, sha: string): Promise<Comparison> {
    const problems: QueueProblem[] = [];
    const asked = new Set<Survey>();
    for (const pull of pulls) {
      const survey = await this.surveyFor(pull.view, baseSha, sha);
      if (!(survey instanceof Survey)) {
        problems.push(survey);
        continue;
      }
      try {
        problems.push(...(await findChangedInputs(pull, survey)));
        if (!asked.has(survey)) problems.push(...(await this.findUnplanned(pull, pulls, survey)));
        asked.add(survey);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        problems.push({
          kind: 'unreadable',
          problem: { kind: 'bad-config', message: error.message },
        });
      }
    }
    return {
      projects: pulls.flatMap(({ members }) => members).length,
      problems: [...new Map(problems.map((one) => [digestOf(one), one])).values()],
    };
  }

  private async surveyFor(view: PullView, baseSha: string, sha: string) {
    const hooks = await this.preHooks.stateOf(view, baseSha);
    if (hooks && (await this.hidesChanges(view, hooks, sha)))
      return { kind: 'generated-files', pull: view.number } as const;
    const found = await this.surveyor.surveyOn(
      { ...view, pull: { ...view.pull, headSha: sha } },
      baseSha,
      hooks && { ...hooks, isCurrent: true },
    );
    return found instanceof Survey ? found : ({ kind: 'unreadable', problem: found } as const);
  }

  /** Whether a generated file lies over one that is no longer what the hooks ran on. */
  private async hidesChanges(view: PullView, { latest }: HookState, sha: string) {
    const files = latest?.filesId ? await this.hookFiles.read(view, latest.filesId) : null;
    if (!latest || !files) return false;
    const { mirror } = view.repository;
    let ranOn = latest.headSha;
    if (this.runtime.settings.checkoutStrategy === 'merge') {
      // Another server may have made that merge, which comes out the same here.
      if (!latest.baseSha || !(await fetchCommits(view.repository, [latest.baseSha]))) return true;
      const merge = await mirror.merge(latest.baseSha, latest.headSha);
      if ('conflicts' in merge) return true;
      ranOn = merge.sha;
    }
    const isTouched = touchedBy(files);
    return (await mirror.diff(ranOn, sha)).some(({ path }) => isTouched(path));
  }

  private async findUnplanned({ view }: QueuedPull, pulls: QueuedPull[], survey: Survey) {
    const members = pulls.flatMap((pull) => pull.members);
    const planned = new Set(members.map(({ project }) => survey.identify(project)));
    const abandoned = new Set(
      pulls.flatMap((pull) => pull.abandonments.flatMap((a) => (a.complete ? a.projectKey : []))),
    );
    const problems: QueueProblem[] = [];
    for (const { project } of [...survey.found.deleted, ...survey.found.changed]) {
      if (planned.has(survey.identify(project))) continue;
      const target = await survey.target(project, []);
      const asksNothing = target.removal
        ? abandoned.has(target.projectKey) ||
          (await this.database.read((tx) => this.removals.asksNothing(tx, view, survey, target)))
        : target.problem === 'missing';
      if (!asksNothing) problems.push({ kind: 'unplanned', project: refOf(project) });
    }
    return problems;
  }
}

async function findChangedInputs({ number, members }: QueuedPull, survey: Survey) {
  const problems: QueueProblem[] = [];
  for (const { project, plan } of members) {
    const target = await survey.target(project, plan?.args ?? []);
    // A deleted directory has the inputs that it has on the base, and so has one that is back.
    const isAsPlanned =
      plan?.basis.inputsDigest === target.inputsDigest && !plan.removal === !target.removal;
    if (!isAsPlanned)
      problems.push({ kind: 'inputs-changed', pull: number, project: refOf(project) });
  }
  return problems;
}
