import { folded } from '#core/comment/markdown';

const FOLD_MARK = '<!-- planlock:folded -->';

/** For a forge that cannot hide a comment: its text, wrapped. Null if it is wrapped already. */
export function foldedBody(body: string): string | null {
  return body.endsWith(FOLD_MARK) ? null : `${folded('Outdated', body)}\n\n${FOLD_MARK}`;
}
