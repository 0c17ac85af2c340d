import { z } from 'zod';
import type { Output } from '#api/endpoints';
import type { ShownEvent } from './shown-event.js';

export type ApplyStory = Output<'getApplyStory'>;

/** Each list is oldest first. */
export interface StoryFacts {
  start: ShownEvent;
  ofRun: ShownEvent[];
  ofPlan: ShownEvent[];
  /** The pull's `pull.*` events. */
  ofPull: ShownEvent[];
  /** The pull's `approval.give` events, for any of its plans. */
  approvals: ShownEvent[];
  /** Its `policy.approve` events, likewise. */
  policyApprovals: ShownEvent[];
}

const name = z.string().catch('');
const names = z.array(z.string()).catch([]);
const policyResults = z.array(z.object({ set: name, outcome: name, approvers: names })).catch([]);

export function tellApplyStory({ start, ofRun, ...facts }: StoryFacts): ApplyStory {
  const earlier = (events: ShownEvent[]) => events.filter(({ seq }) => seq < start.seq);
  const ofPlan = earlier(facts.ofPlan);
  const ofPull = earlier(facts.ofPull);
  const carriedOver = earlier(facts.approvals).filter((given) =>
    ofPlan.some((event) => carries(event, given)),
  );
  const approvers = names.parse(start.details?.['approvers']);
  const counted = [...carriedOver, ...ofPlan].filter(
    ({ action, actor }) => action === 'approval.give' && approvers.includes(actor),
  );
  const policies = policyResults.parse(start.details?.['policies']);
  const ofProject = earlier(facts.policyApprovals).filter((event) => isSameProject(event, start));
  // An owner's approval may have been given on an earlier plan.
  const byOwners = policies.flatMap(({ set, approvers: owners }) =>
    owners.flatMap(
      (owner) =>
        ofProject.findLast(({ actor, details }) => actor === owner && details?.['set'] === set) ??
        [],
    ),
  );
  const end = ofRun.findLast(({ action }) => action === 'apply.finish' || action === 'run.lose');
  return {
    subject: start.subject,
    author: name.parse(start.details?.['author'] ?? ofPull.at(-1)?.details?.['author']),
    pushers: names.parse(start.details?.['pushers']),
    plannedBy: ofPlan.find(({ action }) => action === 'plan.request')?.actor ?? '',
    approvers,
    accepted: names
      .parse(start.details?.['accepted'])
      .map((accepted) => ({ name: accepted, by: whoAccepted(accepted, counted) })),
    policies,
    appliedBy: start.actor,
    outcome: start.outcome === 'ok' ? (end?.outcome ?? null) : start.outcome,
    events: inOrder([...ofPull, ...carriedOver, ...byOwners, ...ofPlan, ...ofRun]),
  };
}

function whoAccepted(accepted: string, approvals: ShownEvent[]): string[] {
  const accepting = approvals.filter(({ details }) =>
    names.parse(details?.['accepts']).includes(accepted),
  );
  return [...new Set(accepting.map(({ actor }) => actor))];
}

function isSameProject({ subject: a }: ShownEvent, { subject: b }: ShownEvent): boolean {
  return a.dir === b.dir && a.workspace === b.workspace && a.project === b.project;
}

function carries({ action, details }: ShownEvent, given: ShownEvent): boolean {
  return (
    action === 'approval.carry-over' &&
    details?.['fromPlan'] === given.subject.plan &&
    details?.['approver'] === given.actor
  );
}

function inOrder(events: ShownEvent[]): ShownEvent[] {
  const bySeq = new Map(events.map((event) => [event.seq, event]));
  return [...bySeq.values()].toSorted((a, b) => a.seq - b.seq);
}
