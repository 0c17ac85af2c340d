import type { WorldBlocker } from '#core/gate/world';
import { code, listedOf } from './markdown.js';

const LINES_SHOWN = 8;

export function worldText(blocker: WorldBlocker, planAgain: string): string {
  if (blocker.kind === 'world-unchecked') {
    const lines = blocker.output.split('\n').filter((line) => /\w/.test(line));
    const said = code(lines.slice(-LINES_SHOWN).join(' '));
    return `**Not checked.** The fresh plan that ${code('verify_before_apply')} asks for could not be made: ${said}. Mend that, then apply again.`;
  }
  const { addresses, count } = blocker;
  const where =
    count > 0
      ? `at ${listedOf(addresses.map(code), count)}, so something has changed outside this pull`
      : 'in a sensitive value, a variable, what it would only record in the state, or a module or provider that is not pinned';
  return `**Stale.** A fresh plan differs from this one ${where}. ${planAgain}`;
}
