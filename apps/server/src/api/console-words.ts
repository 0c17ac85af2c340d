import { isDriftFix, type PullAddress } from '../common/pull-address.js';
import { asProse } from './views.js';

/** In order: a phrase goes before any that is part of it. */
const FOR_A_FIX: [RegExp, string][] = [
  [/Push a fix, or comment `[^`]*` to run it again/g, 'Mend that, then start a new drift fix'],
  [/Fix it and push/g, 'Fix it in a pull request'],
  [/to approve the pull or to comment `[^`]*`/g, 'to approve it here'],
  [/comments `\S+ approve\b[^`]*--accept[^`]*`/g, 'accepts it when approving'],
  [/to comment `\S+ approve_policies\b[^`]*`/g, 'to approve the policy set here'],
  [/\b([Cc])omment `\S+ plan\b[^`]*`/g, '$1lick **Plan again**'],
  [/\b([Cc])omment `\S+ apply\b[^`]*`/g, '$1lick **Apply**'],
  [/\b([Cc])omment `\S+ resolve\b[^`]*`/g, '$1lick **Resolve**'],
  [/they are the author of this pull/g, 'they asked for this drift fix'],
  [/Change the code and push/g, 'Change the code in a pull request'],
  [/The pull is closed\. Reopen it, or open a new one\./g, 'This drift fix has ended.'],
  [/when the pull was closed/g, 'when this drift fix ended'],
  [/\b([Tt])his pull\b(?! request)/g, '$1his drift fix'],
];

/** A comment's words for the console. Nobody can comment on a drift fix, so its steps are clicks. */
export function inConsoleWords(pull: Pick<PullAddress, 'number'>, markdown: string): string {
  const phrases = isDriftFix(pull) ? FOR_A_FIX : [];
  return phrases.reduce((text, [from, to]) => text.replaceAll(from, to), asProse(markdown));
}
