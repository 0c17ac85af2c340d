import type { CommentRules } from '#core/command';
import { inlineCode } from '#core/comment/inline-code';
import type { FlagValues } from './flag-values.js';

export function readCommentRules(values: FlagValues): CommentRules {
  const blockedArgs = values.list('blocked-extra-args');
  for (const arg of blockedArgs.filter((one) => !one.startsWith('-'))) {
    values.refuse('blocked-extra-args', `lists ${inlineCode(arg)}, which must start with \`-\`.`);
  }
  return {
    regexpProjects: values.boolean('enable-regexp-cmd'),
    applyAll: !values.boolean('disable-apply-all'),
    blockedArgs,
    varFileDirs: values.list('var-file-allowlist').map((dir) => values.absolute(dir)),
  };
}
