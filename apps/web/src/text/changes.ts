import type { ChangeAction } from '../api/types';
import type { Tone } from './statuses';

/** The signs are the engines' own. */
export const CHANGES: Record<ChangeAction, { verb: string; sign: string; tone: Tone }> = {
  delete: { verb: 'Destroy', sign: '−', tone: 'bad' },
  replace: { verb: 'Replace', sign: '±', tone: 'bad' },
  update: { verb: 'Update', sign: '~', tone: 'warn' },
  create: { verb: 'Create', sign: '+', tone: 'good' },
  move: { verb: 'Move', sign: '→', tone: 'info' },
  import: { verb: 'Import', sign: '←', tone: 'info' },
  forget: { verb: 'Forget', sign: '·', tone: 'special' },
  read: { verb: 'Read', sign: '≤', tone: 'neutral' },
  unknown: { verb: 'Unknown action', sign: '?', tone: 'bad' },
};
