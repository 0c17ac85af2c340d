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
}

const name = z.string().catch('');
const names = z.array(z.string()).catch([]);

export function tellApplyStory({ start, ofRun, ...facts }: StoryFacts): ApplyStory {
  const earlier = (events: ShownEvent[]) => events.filter(({ seq }) => seq < start.seq);
  const ofPlan = earlier(facts.ofPlan);
  const ofPull = earlier(facts.ofPull);
  const carriedOver = earlier(facts.approvals).filter((given) =>
    ofPlan.some((event) => carries(event, given)),
  );
  const end = ofRun.findLast(({ action }) => action === 'apply.finish' || action === 'run.lose');
  return {
    subject: start.subject,
    author: name.parse(start.details?.['author'] ?? ofPull.at(-1)?.details?.['author']),
    pushers: names.parse(start.details?.['pushers']),
    plannedBy: ofPlan.find(({ action }) => action === 'plan.request')?.actor ?? '',
    approvers: names.parse(start.details?.['approvers']),
    appliedBy: start.actor,
    outcome: start.outcome === 'ok' ? (end?.outcome ?? null) : start.outcome,
    events: inOrder([...ofPull, ...carriedOver, ...ofPlan, ...ofRun]),
  };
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
