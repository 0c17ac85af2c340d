import { inlineCodeList } from '#core/comment/inline-code';
import type { FrozenSecret } from '#core/plan-review';

const WORDS = {
  backend: ['the backend setting', "Use the backend's own environment variables instead."],
  variable: [
    'the variable',
    'Declare it `ephemeral`, or use an environment variable of the provider.',
  ],
} as const;

export function frozenCaveats(found: FrozenSecret[] = []): string[] {
  return (['backend', 'variable'] as const).flatMap((way) => {
    const names = found.filter(({ via }) => via === way).map(({ name }) => name);
    if (names.length === 0) return [];
    const [noun, remedy] = WORDS[way];
    return `:warning: **A credential is frozen into this plan** through ${noun}${names.length > 1 ? 's' : ''} ${inlineCodeList(names)}. The apply uses the plan's value, even if it has expired or can only read. ${remedy}`;
  });
}
