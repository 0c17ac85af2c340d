import { Injectable } from '@nestjs/common';
import type { Approver } from '#core/gate/approvals';
import { sameUser } from '#core/same-user';
import type { PullView } from '../proposals/pull-reader.js';
import { Pushers } from '../proposals/pushers.js';

/** Asks the forge about approvers, once for each view of a pull however many projects it has. */
@Injectable()
export class ApproverReader {
  private readonly answers = new WeakMap<PullView, Map<string, Promise<Approver>>>();

  constructor(private readonly pushers: Pushers) {}

  read(view: PullView, baseSha: string, user: string, teams: string[]): Promise<Approver> {
    const known = this.answers.get(view) ?? new Map<string, Promise<Approver>>();
    const question = JSON.stringify([user, teams]);
    const answer = known.get(question) ?? this.ask(view, baseSha, user, teams);
    this.answers.set(view, known.set(question, answer));
    return answer;
  }

  private async ask(
    view: PullView,
    baseSha: string,
    user: string,
    teams: string[],
  ): Promise<Approver> {
    const { repository, pull, reviews } = view;
    const { forge, name } = repository;
    const isAuthor = sameUser(user, pull.author);
    const memberships = await Promise.all(
      teams.map((team) => forge.isTeamMember(name, team, user)),
    );
    return {
      user,
      isAuthor,
      isPusher: !isAuthor && (await this.pushers.hasPushed(repository, pull, baseSha, user)),
      isBot: sameUser(user, forge.botUser) || sameUser(user, await forge.ownLogin(name)),
      // Write access was shown when the approval was given; this catches its loss since.
      canWrite: (await forge.canWrite(name, user)) !== false,
      inTeam: teams.length === 0 || memberships.includes(true),
      requestsChanges:
        reviews.findLast((review) => sameUser(review.author, user))?.verdict ===
        'changes-requested',
    };
  }
}
