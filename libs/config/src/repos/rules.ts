import { UserError } from '#core/errors';
import { HAZARD_RULES, SEVERITIES, type Severities } from '#core/hazard';
import { Glob } from '../glob.js';
import type { Rule } from '../settings.js';
import type { YamlValue } from '../yaml/yaml-value.js';
import { readCredentials } from './credentials.js';
import { readDrift } from './drift.js';
import { readNetwork } from './network.js';
import { readSources } from './sources.js';

/** A rule that can match nothing would silently leave its projects without it. */
function parseRuleGlob(text: string): Glob {
  if (text === '' || text.startsWith('!') || text.split('/').includes('..')) {
    throw new UserError('must be a glob such as `prod/**`, without `..` or a leading `!`');
  }
  return new Glob(text);
}

function readApprovals(value: YamlValue): Rule['approvals'] {
  const field = value.fields(['count', 'on_destroy', 'teams', 'allow_self']);
  return {
    count: field('count').count(),
    onDestroy: field('on_destroy').count(),
    teams: field('teams').list((team) => team.text()),
    allowSelf: field('allow_self').boolean(),
  };
}

function readHazards(value: YamlValue): Severities {
  const field = value.fields(HAZARD_RULES);
  const severities: Severities = {};
  for (const rule of HAZARD_RULES) {
    const severity = field(rule).oneOf(SEVERITIES);
    if (severity) severities[rule] = severity;
  }
  return severities;
}

export function readRule(value: YamlValue): Rule | undefined {
  const field = value.fields([
    'dir',
    'workspace',
    'credentials',
    'approvals',
    'hazards',
    'unverified_apply',
    'verify_before_apply',
    'apply_when',
    'drift',
    'network',
    'sources',
  ]);
  const dir = field('dir').required('dir: "**"').parsed(parseRuleGlob);
  const rest = {
    workspace: field('workspace').parsed(parseRuleGlob),
    credentials: readCredentials(field('credentials')),
    approvals: readApprovals(field('approvals')),
    hazards: readHazards(field('hazards')),
    drift: readDrift(field('drift')),
    network: readNetwork(field('network')),
    sources: readSources(field('sources')),
    unverifiedApply: field('unverified_apply').boolean(),
    verifyBeforeApply: field('verify_before_apply').boolean(),
    applyWhen: field('apply_when').oneOf(['before_merge', 'after_merge'] as const),
  };
  return dir && { dir, ...rest };
}
