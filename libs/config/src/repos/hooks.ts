import { inlineCodeList } from '#core/comment/inline-code';
import {
  HOOK_COMMANDS,
  type DeclaredHook,
  type DeclaredHooks,
  type HookCommand,
} from '#core/hooks';
import { didYouMean } from '#core/suggest';
import type { YamlValue } from '../yaml/yaml-value.js';
import { readShell } from './steps.js';

export const HOOK_KEYS = ['pre_workflow_hooks', 'post_workflow_hooks'] as const;

const OTHER_COMMANDS = [
  'unlock',
  'approve_policies',
  'policy_check',
  'version',
  'import',
  'state',
  'cancel',
];

function readCommands(value: YamlValue): HookCommand[] | undefined {
  const text = value.shape === 'list' ? value.list((one) => one.text())?.join(',') : value.text();
  const words = text?.split(/[\s,]+/).filter(Boolean) ?? [];
  if (words.length === 0) return undefined;
  const known = [...HOOK_COMMANDS, 'autoplan', ...OTHER_COMMANDS];
  const unknown = words.find((word) => !known.includes(word));
  if (unknown !== undefined) {
    const remedy = didYouMean(unknown, known, 'Write `plan`, `apply` or `plan, apply`.');
    return value.refuse(`names no command. ${remedy}`);
  }
  const others = words.filter((word) => OTHER_COMMANDS.includes(word));
  if (others.length > 0) {
    value.warn(`has no effect for ${inlineCodeList(others)}: hooks run around plans and applies.`);
  }
  return HOOK_COMMANDS.filter((command) => words.some((word) => word.endsWith(command)));
}

function readHook(value: YamlValue): DeclaredHook | undefined {
  const field = value.fields(['run', 'description', 'shell', 'shellArgs', 'commands']);
  const command = field('run').required('run: ./generate.sh').text();
  const rest = {
    description: field('description').text()?.trim() || undefined,
    commands: readCommands(field('commands')) ?? HOOK_COMMANDS,
    ...readShell(field, 'sh'),
  };
  return command === undefined ? undefined : { command, ...rest };
}

export function readHooks(field: (key: (typeof HOOK_KEYS)[number]) => YamlValue): {
  hooks?: DeclaredHooks;
} {
  const pre = field('pre_workflow_hooks').list(readHook) ?? [];
  const post = field('post_workflow_hooks').list(readHook) ?? [];
  return pre.length + post.length > 0 ? { hooks: { pre, post } } : {};
}
