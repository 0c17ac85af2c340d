import { LoaderCircle } from 'lucide-react';
import type { ChangeAction, Counts } from '../api/types';
import { CHANGES } from '../text/changes';
import { number } from '../text/format';
import type { Status } from '../text/statuses';

export function Tag({ label, tone, busy }: Status) {
  return (
    <span className="tag" data-tone={tone}>
      {busy && <LoaderCircle size={12} className="spin" />}
      {label}
    </span>
  );
}

export function ChangeSign({ action }: { action: ChangeAction }) {
  const { verb, sign, tone } = CHANGES[action];
  return (
    <span className="sign" data-tone={tone} role="img" aria-label={verb}>
      {sign}
    </span>
  );
}

export function CountsInline({ counts }: { counts: Counts | null }) {
  if (!counts) return null;
  const parts = [
    { count: counts.add, word: 'add', ...CHANGES.create },
    { count: counts.change, word: 'change', ...CHANGES.update },
    { count: counts.destroy, word: 'destroy', ...CHANGES.delete },
    { count: counts.import, word: 'import', ...CHANGES.import },
    { count: counts.forget, word: 'forget', ...CHANGES.forget },
  ].filter(({ count }) => count > 0);
  if (parts.length === 0) return null;
  const label = parts.map(({ count, word }) => `${number(count)} to ${word}`).join(', ');
  return (
    <span className="counts-inline" role="img" aria-label={label} title={label}>
      {parts.map(({ count, word, sign, tone }) => (
        <span key={word} data-tone={tone}>
          {sign}
          {number(count)}
        </span>
      ))}
    </span>
  );
}
