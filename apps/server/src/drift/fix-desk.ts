import { ConflictException, ForbiddenException, Injectable } from '@nestjs/common';
import type { FixKind } from '#api/drift-fixes';
import { code } from '#core/comment/markdown';
import type { CommandName } from '#core/command';
import { actingUser, originOf } from '../api/acting-user.js';
import { AuditLog } from '../audit/audit-log.js';
import type { Principal } from '../auth/principal.js';
import { whyLeftOut } from '../common/left-out-command.js';
import { pullName } from '../common/pull-address.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Database, type Transaction } from '../database/database.js';
import type { DriftFix } from '../drift-fixes/drift-fix.entity.js';
import { DriftFixes, type NewFix } from '../drift-fixes/drift-fixes.js';
import { pullOf } from '../drift-fixes/fix-pull.js';
import { orderOf } from '../drift-fixes/fix-rules.js';
import { Surveyor } from '../planning/surveyor.js';
import { Repositories } from '../repositories/repositories.js';
import { TeamAccess } from '../teams/team-access.js';
import { findingsOf } from './drift-views.js';
import { DriftWatch, type DriftCheck } from './drift.entities.js';
import { offersFor, type FixOffer } from './fix-offers.js';

/** Who may start and withdraw a drift fix, and when. */
@Injectable()
export class FixDesk {
  constructor(
    private readonly database: Database,
    private readonly repositories: Repositories,
    private readonly fixes: DriftFixes,
    private readonly surveyor: Surveyor,
    private readonly teams: TeamAccess,
    private readonly audit: AuditLog,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  async offersOf(tx: Transaction, { id, branch }: DriftCheck): Promise<FixOffer[]> {
    return offersFor(await findingsOf(tx, id), branch ?? '');
  }

  async whyNotNow(tx: Transaction, { id, projectKey }: DriftCheck): Promise<string | null> {
    if (!(await tx.existsBy(DriftWatch, { projectKey, latestId: id })))
      return "This is not the project's latest check. Start from that one.";
    const open = await this.fixes.findOpen(tx, projectKey);
    return open && `${pullName(open.number)} is open for this project. Apply or withdraw it first.`;
  }

  /** Starting counts as a `plan`, and withdrawing as an `unlock`. */
  acting(caller: Principal, repoId: string, command: CommandName, options?: { fresh: boolean }) {
    const whyNot = whyLeftOut(this.runtime.settings, command);
    return whyNot ? Promise.resolve({ whyNot }) : actingUser(caller, repoId, options);
  }

  async start(caller: Principal, check: DriftCheck, kind: FixKind): Promise<DriftFix> {
    const { repoId, projectKey, project, branch, commitSha: checkedSha } = check;
    const offers = await this.database.read((tx) => this.offersOf(tx, check));
    const offer = offers.find((one) => one.kind === kind);
    if (!offer || !project || !branch || !checkedSha)
      throw new ConflictException(`This check found nothing to ${kind}.`);

    const author = caller.forgeUser(repoId) ?? caller.name;
    const wanted: NewFix = { ...offer, repoId, projectKey, project, author, branch, checkedSha };
    const draft = await this.database.read((tx) => this.fixes.draft(tx, wanted));
    await this.admit(caller, draft, 'plan');
    return this.database.transaction(async (tx) => {
      const whyNot = await this.whyNotNow(tx, check);
      if (whyNot) throw new ConflictException(whyNot);
      return this.fixes.start(tx, wanted, originOf(caller, author));
    });
  }

  async withdraw(caller: Principal, seen: DriftFix): Promise<DriftFix> {
    const user = await this.admit(caller, seen, 'unlock');
    return this.database.transaction(async (tx) => {
      const fix = await this.fixes.settle(tx, seen);
      if (fix.ending) return fix;
      if (await this.fixes.isApplying(tx, fix))
        throw new ConflictException('Its apply has been asked for. Wait for that, or cancel it.');
      return this.fixes.end(tx, fix, 'withdrawn', originOf(caller, user));
    });
  }

  /** Returns the caller's name on the forge. A refusal is audited. */
  private async admit(caller: Principal, fix: DriftFix, command: 'plan' | 'unlock') {
    const acting = await this.acting(caller, fix.repoId, command, { fresh: true });
    const refusal = 'user' in acting ? await this.ask(fix, acting.user, command) : acting.whyNot;
    if ('user' in acting && refusal === null) return acting.user;

    const { dir, workspace, name } = fix.project;
    const subject = { repo: fix.repoId, dir, workspace, project: name ?? undefined };
    await this.database.transaction((tx) =>
      this.audit.record(tx, {
        ...originOf(caller),
        action: command === 'plan' ? 'fix.start' : 'fix.end',
        outcome: 'refused',
        subject: command === 'plan' ? subject : { ...subject, pull: fix.number },
        details: { kind: fix.kind, refusal },
      }),
    );
    throw new ForbiddenException(refusal);
  }

  /** What the server's settings have against it, if anything. */
  private async ask(fix: DriftFix, user: string, command: CommandName): Promise<string | null> {
    const { repoId, number, project, branch, checkedSha } = fix;
    const repository = this.repositories.find(repoId);
    if (!repository) return `${repoId} is no longer on --repo-allowlist.`;
    const pull = pullOf(fix, checkedSha, this.runtime.settings);
    const view = { repoId, number, repository, pull, interruptionId: '', reviews: [] };
    if (command === 'plan' && this.surveyor.ignores(view))
      return `The server's ${code('branch')} setting leaves out ${code(branch)}, so it cannot be applied here.`;
    const notice = await this.teams.findRefusal(view, {
      user,
      command,
      args: command === 'plan' ? orderOf(fix).args : [],
      projects: () => Promise.resolve([project]),
    });
    return notice && ('message' in notice ? notice.message : 'Your teams may not do this.');
  }
}
