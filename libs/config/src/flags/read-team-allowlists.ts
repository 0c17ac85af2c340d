import { COMMAND_NAMES } from '#core/command';
import { inlineCode, inlineCodeList } from '#core/comment/inline-code';
import { didYouMean } from '#core/suggest';
import { hostOf } from '../forge-host.js';
import type { HttpSettings, TeamGrant } from '../http-settings.js';
import type { ForgeSettings, ServerRepoConfig } from '../settings.js';
import type { FlagName } from './flag-table.js';
import type { FlagValues } from './flag-values.js';

const FLAGS = [
  ['github', 'gh-team-allowlist', 'gh-user'],
  ['gitea', 'gitea-team-allowlist', 'gitea-user'],
  ['gitlab', 'gitlab-group-allowlist', 'gitlab-user'],
] as const;

const COMMANDS = [...COMMAND_NAMES, '*'];

function readGrant(values: FlagValues, flag: FlagName, entry: string): TeamGrant[] {
  const [, team, command] = /^([^:\s]+)\s*:\s*([^:\s]+)$/.exec(entry.toLowerCase()) ?? [];
  const shown = `entry ${inlineCode(entry)}`;
  const mayNest = flag === 'gitlab-group-allowlist';
  if (team === undefined || command === undefined || (team.includes('/') && !mayNest)) {
    values.refuse(flag, `${shown} must be \`team:command\`, with the team as its URL spells it.`);
    return [];
  }
  if (command === 'policy_check') {
    values.warn(flag, `${shown} has no effect: policies are checked with every plan.`);
  } else if (!COMMANDS.includes(command)) {
    const remedy = didYouMean(command, COMMANDS, `They are ${inlineCodeList(COMMANDS)}.`);
    values.refuse(flag, `${shown} names no command. ${remedy}`);
  }
  return [{ team, command }];
}

export function readTeamAllowlists(
  values: FlagValues,
  forges: ForgeSettings[],
  { teamAuthz }: ServerRepoConfig,
): HttpSettings['teamAllowlists'] {
  const lists: HttpSettings['teamAllowlists'] = new Map();
  for (const [kind, flag, userFlag] of FLAGS) {
    if (!values.isGiven(flag)) continue;
    const entries = values.list(flag);
    const grants = entries.flatMap((entry) => readGrant(values, flag, entry));
    const forge = forges.find((candidate) => candidate.kind === kind);
    if (entries.length === 0) values.refuse(flag, 'names no team. Write `team:command`.');
    else if (!forge) values.refuse(flag, `needs \`--${userFlag}\`: it holds for that forge alone.`);
    else if (teamAuthz) values.warn(flag, 'has no effect: `team_authz` takes its place.');
    else lists.set(hostOf(forge), grants);
  }
  return lists;
}
