import { Injectable } from '@nestjs/common';
import { Counter, Histogram, Registry } from 'prom-client';
import type { Phase } from '#core/workflow';
import { RunEvents, type RunOutcome } from '../runs/run-events.js';

/** A series that begins at 1 shows no increase, so those that alerts rest on begin at 0. */
const USUAL_OUTCOMES: [Phase, RunOutcome[]][] = [
  ['plan', ['changes', 'no-changes', 'failed', 'timed-out', 'requeued']],
  ['apply', ['applied', 'failed', 'timed-out', 'unknown', 'lost']],
];

/** What this server has seen happen since it started. */
@Injectable()
export class RunMetrics {
  readonly registry = new Registry();

  constructor(events: RunEvents) {
    const registers = [this.registry];
    const waits = new Histogram({
      name: 'planlock_queue_wait_seconds',
      help: 'Time from asking for a run to its first claim.',
      labelNames: ['phase'],
      buckets: [0.1, 0.5, 1, 5, 15, 30, 60, 120, 300, 900, 3600],
      registers,
    });
    const durations = new Histogram({
      name: 'planlock_run_duration_seconds',
      help: 'Time from the claim of a run to its end.',
      labelNames: ['phase', 'outcome'],
      buckets: [1, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200],
      registers,
    });
    const blockers = new Counter({
      name: 'planlock_apply_blockers_total',
      help: 'Reasons for which the gate refused an apply.',
      labelNames: ['kind'],
      registers,
    });
    for (const [phase, outcomes] of USUAL_OUTCOMES) {
      waits.zero({ phase });
      for (const outcome of outcomes) durations.zero({ phase, outcome });
    }
    events.on('waited', (phase, ms) => waits.observe({ phase }, ms / 1000));
    events.on('ran', (phase, outcome, ms) => durations.observe({ phase, outcome }, ms / 1000));
    events.on('blocked', (kind) => blockers.inc({ kind }));
  }
}
