import {
  ACCEPTANCES,
  MERGE_METHODS,
  type Acceptance,
  type AutomergeFlags,
  type CommandBody,
  type CommandName,
  type CommentRules,
} from '../command.js';
import { UserError } from '../errors.js';
import { didYouMean } from '../suggest.js';
import { checkedAddress, checkedImportId } from './addresses.js';
import type { FlagWords } from './flag-words.js';
import { inlineCode, inlineCodeList } from './inline-code.js';
import { ALLOWED_IMPORT_ARGS, ALLOWED_PLAN_ARGS, parsePlanArgs } from './plan-args.js';
import { readRecovery } from './read-recovery.js';

export interface CommandSyntax {
  purpose: string;
  /** What its usage line shows before and after the selector. */
  operands?: string;
  options?: string;
  valued?: string[];
  switches?: string[];
  /** What it allows after `--`. */
  engineArgs?: readonly string[];
  read(words: FlagWords, rules: CommentRules): CommandBody;
}

export const COMMAND_SYNTAX: Record<CommandName, CommandSyntax> = {
  plan: {
    purpose: 'Plans the projects that this pull request changes.',
    options: '[--verbose] [-- ARGUMENTS]',
    engineArgs: ALLOWED_PLAN_ARGS,
    read: (words, rules) => ({ name: 'plan', args: parsePlanArgs(words.engineArgs, rules) }),
  },
  apply: {
    purpose: 'Applies the saved plans, once they are approved.',
    options: '[--verbose] [--auto-merge-disabled | --auto-merge-method METHOD]',
    valued: ['--auto-merge-method'],
    switches: ['--auto-merge-disabled'],
    read: (words) => ({ name: 'apply', ...readAutomerge(words) }),
  },
  approve: {
    purpose: 'Approves the current plans.',
    options: '[--accept RULE]',
    valued: ['--accept'],
    read: (words) => ({ name: 'approve', accept: readAcceptances(words) }),
  },
  approve_policies: {
    purpose: 'Lets the current plans pass in spite of failed policies that you own.',
    options: '[--policy-set NAME] [--clear-policy-approval]',
    valued: ['--policy-set'],
    switches: ['--clear-policy-approval'],
    read: (words) => ({
      name: 'approve_policies',
      policySet: words.last('--policy-set') ?? null,
      clear: words.isOn('--clear-policy-approval'),
    }),
  },
  resolve: {
    purpose: 'Confirms that you have dealt with an apply whose outcome is unknown.',
    read: () => ({ name: 'resolve' }),
  },
  recover: {
    purpose:
      'Previews pushing a state that an apply could not save, or checking or releasing a stuck state lock. That is then approved and applied like a plan.',
    operands: '(push | show-lock | unlock ID)',
    read: (words) => ({ name: 'recover', request: readRecovery(words.positionals) }),
  },
  abandon: {
    purpose: 'Lets this pull request delete a directory, and leaves its resources running.',
    read: () => ({ name: 'abandon' }),
  },
  unlock: {
    purpose: "Discards this pull request's plans and frees its locks.",
    read: () => ({ name: 'unlock' }),
  },
  cancel: { purpose: 'Stops queued and running work.', read: () => ({ name: 'cancel' }) },
  version: {
    purpose: 'Tells which engine and version each project uses.',
    read: () => ({ name: 'version' }),
  },
  import: {
    purpose: 'Previews an import into the state, which is then approved and applied like a plan.',
    operands: 'ADDRESS ID',
    options: '[--verbose] [-- ARGUMENTS]',
    engineArgs: ALLOWED_IMPORT_ARGS,
    read: readImport,
  },
  state: {
    purpose:
      'With `rm`, previews forgetting resources, which is then approved and applied like a plan.',
    operands: 'rm ADDRESS...',
    options: '[--verbose]',
    read: readStateRm,
  },
};

function readAutomerge(words: FlagWords): { automerge?: AutomergeFlags } {
  const disabled = words.isOn('--auto-merge-disabled');
  const given = words.last('--auto-merge-method');
  if (given === undefined) return disabled ? { automerge: { disabled, method: null } } : {};
  if (disabled) {
    throw new UserError('Use either `--auto-merge-disabled` or `--auto-merge-method`.');
  }
  const method = MERGE_METHODS.find((known) => known === given.toLowerCase());
  if (method) return { automerge: { disabled, method } };
  const remedy = didYouMean(given, MERGE_METHODS, `It takes ${inlineCodeList(MERGE_METHODS)}.`);
  throw new UserError(`\`--auto-merge-method\` does not know ${inlineCode(given)}. ${remedy}`);
}

function readAcceptances(words: FlagWords): Acceptance[] {
  const given = words.all('--accept').flatMap((value) => value.toLowerCase().split(','));
  const unknown = given.find((word) => !ACCEPTANCES.some((known) => known === word));
  if (unknown !== undefined) {
    const remedy = didYouMean(unknown, ACCEPTANCES, `It takes ${inlineCodeList(ACCEPTANCES)}.`);
    throw new UserError(`\`--accept\` does not know ${inlineCode(unknown)}. ${remedy}`);
  }
  return ACCEPTANCES.filter((acceptance) => given.includes(acceptance));
}

function readImport(words: FlagWords, rules: CommentRules): CommandBody {
  const [address, id, surplus] = words.positionals;
  if (address === undefined || id === undefined || surplus !== undefined) {
    throw new UserError(
      '`import` needs one address and one ID, before any `--`. Quote one that has spaces.',
    );
  }
  return {
    name: 'import',
    address: checkedAddress(address),
    id: checkedImportId(id),
    args: parsePlanArgs(words.engineArgs, rules, ALLOWED_IMPORT_ARGS),
  };
}

function readStateRm(words: FlagWords): CommandBody {
  const [subcommand, ...addresses] = words.positionals;
  if (subcommand?.toLowerCase() !== 'rm') {
    throw new UserError(
      '`state` has one subcommand, `rm`. To move a resource, add a `moved` block.',
    );
  }
  if (addresses.length === 0) throw new UserError('`state rm` needs at least one address.');
  return { name: 'state', addresses: [...new Set(addresses.map(checkedAddress))] };
}
