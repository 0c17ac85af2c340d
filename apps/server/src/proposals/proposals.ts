import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { IsSet } from '../database/is-set.js';
import { Plan } from '../plans/plan.entity.js';
import { whereLive, type AwaitedMerge } from './awaited-merge.js';
import { Proposal } from './proposal.entity.js';
import { PullProject } from './pull-project.entity.js';

export interface Member {
  project: PullProject;
  plan: Plan | null;
}

/** On a merged pull, `unlock` gives a project up. */
export function isGivenUp({ plan }: Member): boolean {
  return plan?.voidedBy === 'unlocked';
}

@Injectable()
export class Proposals {
  find(tx: Transaction, pull: PullAddress): Promise<Proposal | null> {
    return tx.findOneBy(Proposal, { id: proposalIdOf(pull) });
  }

  get(tx: Transaction, pull: PullAddress): Promise<Proposal> {
    return tx.findOneByOrFail(Proposal, { id: proposalIdOf(pull) });
  }

  async setTitle(tx: Transaction, pull: PullAddress, title: string): Promise<void> {
    await tx.update(Proposal, proposalIdOf(pull), { title: title.replaceAll('\0', '') });
  }

  /** With the merged ones that await their apply. */
  listOpen(tx: Transaction, repoId: string): Promise<Proposal[]> {
    return tx.find(Proposal, { where: whereLive({ repoId }), order: { number: 'ASC' } });
  }

  /** The merged pulls that await their apply, in the order of their merges. */
  async listAwaited(tx: Transaction, repoId: string): Promise<Proposal[]> {
    const found = await tx.find(Proposal, {
      where: { repoId, state: 'merged', awaited: IsSet() },
      order: { number: 'ASC' },
    });
    return found.toSorted((a, b) => (a.awaited?.position ?? 0) - (b.awaited?.position ?? 0));
  }

  async amendAwaited(tx: Transaction, pull: PullAddress, change: Partial<AwaitedMerge>) {
    const { id, awaited } = await this.get(tx, pull);
    if (awaited) await tx.update(Proposal, id, { awaited: { ...awaited, ...change } });
  }

  /** Nothing but a command applies these projects of a merged pull from now on. */
  async leaveToCommand(tx: Transaction, pull: PullAddress, members: Member[]): Promise<void> {
    const earlier = (await this.get(tx, pull)).awaited?.byCommand ?? [];
    const keys = members.map(({ project }) => project.projectKey);
    await this.amendAwaited(tx, pull, { byCommand: [...new Set([...earlier, ...keys])] });
  }

  /** A merge asks for each plan once. After a failure, the same plan needs a new word. */
  async spendShown(tx: Transaction, pull: PullAddress, plans: Plan[]): Promise<void> {
    const shown = ((await this.get(tx, pull)).awaited?.shown ?? []).filter((one) =>
      plans.every(({ fingerprint }) => fingerprint !== one),
    );
    await this.amendAwaited(tx, pull, { shown });
  }

  /** The pull's projects with their latest plans, in the order in which they are applied. */
  async members(tx: Transaction, pull: PullAddress): Promise<Member[]> {
    const projects = await tx.find(PullProject, {
      where: { proposalId: proposalIdOf(pull) },
      order: { position: 'ASC', dir: 'ASC' },
    });
    const plans = await tx.findBy(Plan, { id: In(projects.flatMap(({ planId }) => planId ?? [])) });
    const plansById = new Map(plans.map((plan) => [plan.id, plan]));
    return projects.map((project) => ({
      project,
      plan: plansById.get(project.planId ?? '') ?? null,
    }));
  }
}
