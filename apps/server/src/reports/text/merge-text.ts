import type { MergeBlocker } from '#core/gate/merge-gate';
import { bullets, code, paragraphs } from './markdown.js';

export function notMergedText(blockers: MergeBlocker[]): string {
  return paragraphs(
    '**Not merged**, because:',
    bullets(blockers.map(reason)),
    'Merge this pull yourself once it is ready. It holds its locks until then.',
  );
}

function reason(blocker: MergeBlocker): string {
  switch (blocker.kind) {
    case 'pull-changed':
      return 'it was pushed to, retargeted or closed after the apply';
    case 'stop-label':
      return 'it has the label that turns automerge off';
    case 'not-all-applied':
      return 'its apply status is no longer green';
    case 'frozen':
      return 'applies are frozen';
    case 'obstacle':
      return blocker.text;
    case 'forge-refused':
      return `the forge refused: ${code(blocker.text)}`;
  }
}
