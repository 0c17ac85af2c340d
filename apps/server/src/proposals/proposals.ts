import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { proposalIdOf, type PullAddress } from '../common/pull-address.js';
import type { Transaction } from '../database/database.js';
import { Plan } from '../plans/plan.entity.js';
import { Proposal } from './proposal.entity.js';
import { PullProject } from './pull-project.entity.js';

export interface Member {
  project: PullProject;
  plan: Plan | null;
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

  listOpen(tx: Transaction, repoId: string): Promise<Proposal[]> {
    return tx.find(Proposal, { where: { repoId, state: 'open' }, order: { number: 'ASC' } });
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
