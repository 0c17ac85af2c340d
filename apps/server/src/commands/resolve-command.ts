import { Injectable } from '@nestjs/common';
import { inlineCode } from '#core/comment/inline-code';
import type { Notice } from '#core/notice';
import { matchesSelector, refOf, selectsAll } from '#core/project';
import { ApplyResults } from '../applying/apply-results.js';
import { liveAppliesOn } from '../applying/live-applies.js';
import { AuditLog } from '../audit/audit-log.js';
import { projectSubject } from '../audit/subjects.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import type { Transaction } from '../database/database.js';
import { isSame, ProjectRecords } from '../projects/project-records.js';
import { Proposals } from '../proposals/proposals.js';
import { Runs } from '../runs/runs.js';
import { ManagedStates } from '../state/managed-states.js';
import type { CommandRequest } from './command-handler.js';

/** Works on the pull whose apply it was, open or not, and on any pull that it blocks. */
@Injectable()
export class ResolveCommand {
  constructor(
    private readonly proposals: Proposals,
    private readonly projects: ProjectRecords,
    private readonly runs: Runs,
    private readonly states: ManagedStates,
    private readonly results: ApplyResults,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async run(
    tx: Transaction,
    { view, command, origin, commentId }: CommandRequest,
  ): Promise<Notice> {
    const { selector } = command;
    const selected = (await this.proposals.members(tx, view))
      .map(({ project }) => project)
      .filter((project) => matchesSelector(project, selector));
    const records = (await this.projects.listUnresolved(tx, view.repoId)).filter(
      (record) =>
        selected.some((project) => isSame(record, project)) ||
        (record.lastPullNumber === view.number && matchesSelector(record, selector)),
    );
    if (records.length === 0)
      return { kind: 'nothing-to-do', command: 'resolve', selected: !selectsAll(selector) };
    for (const { key, openRunId } of records) {
      // Resolving frees the run's lock on managed state, and lets the next apply start beside it.
      const [live] = await liveAppliesOn(tx, { projectKey: key }, this.runtime);
      if (live) {
        const message = `Run ${inlineCode(live.runId)} is still at work on this project. Wait for its result, or stop its worker, then resolve again.`;
        return { kind: 'command-failed', command: 'resolve', message };
      }
      // Nobody can vouch for having dealt with something that they could not yet know of.
      if (openRunId && !(await this.runs.wasToldBefore(tx, openRunId, commentId))) {
        const message =
          "That was written before the apply's result was posted. Read the result, deal with it, then resolve again.";
        return { kind: 'command-failed', command: 'resolve', message };
      }
    }
    for (const record of records) {
      await this.projects.resolve(tx, record);
      if (record.openRunId) await this.states.endAccess(tx, record.openRunId);
      await this.audit.record(tx, {
        ...origin,
        action: 'project.resolve',
        outcome: 'ok',
        subject: { ...projectSubject(view, record), run: record.openRunId ?? undefined },
        details: { was: record.unresolved },
      });
      await this.results.announceStateChange(tx, view.repoId, record.key);
    }
    return { kind: 'resolved', user: origin.actor, projects: records.map(refOf) };
  }
}
