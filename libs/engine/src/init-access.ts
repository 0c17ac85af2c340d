import type { InitAccess } from '#core/sources';
import type { Step } from '#core/workflow';

type Env = Record<string, string>;

/** One command, such as `terraform$ATLANTIS_TERRAFORM_VERSION init -upgrade >/dev/null`. */
const ONLY_INIT =
  /^(?:terraform|tofu|terragrunt)[\w.${}-]*(?: +-[^\s;&|`(]+)* +(?:init|get)(?: [^\n;&|`(]*)?$/;

export function isInitStep(step: Step): boolean {
  if (step.kind !== 'run') return step.kind === 'init';
  return ONLY_INIT.test(step.command.replaceAll('\\\n', ' ').trim());
}

function gitSettings({ baseUrl }: InitAccess['git'][number], index: number): [string, string][] {
  const { origin, hostname } = new URL(baseUrl);
  const answer = `"$PLANLOCK_GIT_USER_${index}" "$PLANLOCK_GIT_TOKEN_${index}"`;
  return [
    // The empty one drops any other helper, which git would ask to store the token.
    [`credential.${origin}.helper`, ''],
    [`credential.${origin}.helper`, `!f() { printf 'username=%s\\npassword=%s\\n' ${answer}; }; f`],
    [`url.${baseUrl}/.insteadOf`, `ssh://git@${hostname}/`],
    [`url.${baseUrl}/.insteadOf`, `git@${hostname}:`],
  ];
}

function gitVariables(access: InitAccess['git'], env: Env): Env {
  if (access.length === 0) return {};
  const first = Number(env['GIT_CONFIG_COUNT']) || 0;
  const settings = access.flatMap(gitSettings);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(first + settings.length)],
    ...settings.flatMap(([key, value], index): [string, string][] => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]),
    ...access.flatMap(({ username, token }, index): [string, string][] => [
      [`PLANLOCK_GIT_USER_${index}`, username],
      [`PLANLOCK_GIT_TOKEN_${index}`, token],
    ]),
  ]);
}

/** Only variables, so that no file holds a token. A credentials rule's registry token wins. */
export function withInitAccess(env: Env, access: InitAccess): Env {
  const registries = access.registries.map(({ host, token }): [string, string] => [
    `TF_TOKEN_${host.replaceAll('.', '_')}`,
    token,
  ]);
  const isGiven = (name: string) => name in env || name.replaceAll('-', '__') in env;
  return {
    ...env,
    ...Object.fromEntries(registries.filter(([name]) => !isGiven(name))),
    ...gitVariables(access.git, env),
  };
}

export function secretsOf({ git, registries }: InitAccess): string[] {
  return [
    ...[...git, ...registries].map(({ token }) => token),
    ...git.map(({ username, token }) => Buffer.from(`${username}:${token}`).toString('base64')),
  ];
}
