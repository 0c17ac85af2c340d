import type { ApplyOutcome } from '../api/types';

export const OUTCOME_ADVICE: Record<ApplyOutcome, string> = {
  applied: 'Exactly this plan was applied.',
  failed: 'Some changes may have been made. Read the log, then plan again.',
  'timed-out': 'It ran out of time. Some changes may have been made; plan again to see the rest.',
  stopped: 'It was cancelled. Some changes may have been made; plan again to see the rest.',
  'not-started': 'It was refused before its first change, so nothing was changed.',
  'stale-state': 'The state was written after this plan was made, so nothing was changed.',
  unknown: 'It was cut off, so any part of the plan may have been applied.',
};
