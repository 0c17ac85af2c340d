import {
  exactVersion,
  isConstraint,
  joinConstraints,
  newestSatisfying,
  satisfies,
} from '#config/version-constraint';
import { inlineCode } from '#core/comment/inline-code';
import { PRODUCT_NAMES } from '#core/engine-releases';
import type { EngineName, EngineVersion } from '#core/workflow';
import type { EngineNeeds } from '#projects/needs/engine-needs';

export interface EngineFacts {
  /** From the project's entry in the repository's file. */
  declared: { name: EngineName | null; version: string | null };
  needs: EngineNeeds;
  defaults: { name: EngineName | null; version: string | null };
  /** On PATH. Of each name, the first is the one that has no version in its file name. */
  installed: readonly EngineVersion[];
  downloads: boolean;
}

/** Why no engine can be had, in Markdown. */
export type NoEngine = { kind: 'none'; name: EngineName; problem: string };

export type EngineChoice =
  | { kind: 'exact'; name: EngineName; version: string }
  | { kind: 'newest'; name: EngineName; constraint: string; origin: string }
  | NoEngine;

const MAX_SHOWN = 80;

/** Sealing and redaction rest on lock files and on sensitivity marks, which older ones may lack. */
const OLDEST: Record<EngineName, string> = { terraform: '1.0.0', opentofu: '1.6.0' };

/** Continues a sentence about a wish. Null if a repository may ask for this engine. */
export function whyTooOld({ name, version }: EngineVersion): string | null {
  if (satisfies(version, `>= ${OLDEST[name]}`)) return null;
  return `${version} is older than ${OLDEST[name]}, the oldest that Planlock runs. Ask for a newer one.`;
}

export function describeWish(name: EngineName, constraint: string, origin: string): string {
  return `needs ${PRODUCT_NAMES[name]} ${inlineCode(constraint.slice(0, MAX_SHOWN))} (from ${origin})`;
}

function defaultName({ defaults, installed }: EngineFacts): EngineName {
  const names = new Set(installed.map(({ name }) => name));
  return defaults.name ?? (names.has('opentofu') && names.size === 1 ? 'opentofu' : 'terraform');
}

/** A left-over `.terraform-version` must not set Terraform on a state that OpenTofu wrote. */
function chooseName(facts: EngineFacts): EngineName {
  const { declared, defaults, needs } = facts;
  const namesOnlyOpenTofu = needs.opentofu.file !== null && needs.terraform.file === null;
  return declared.name ?? defaults.name ?? (namesOnlyOpenTofu ? 'opentofu' : defaultName(facts));
}

function findWish({ declared, needs }: EngineFacts, name: EngineName) {
  const { file, requiredVersions } = needs[name];
  // The engine explains a malformed one best.
  const required = joinConstraints(requiredVersions.filter(isConstraint));
  if (declared.version !== null) {
    return { constraint: declared.version, origin: '`terraform_version`' };
  }
  if (!file?.constraint) return { constraint: required, origin: '`required_version`' };
  const isRange = isConstraint(file.constraint) && exactVersion(file.constraint) === null;
  const constraint = isRange ? joinConstraints([file.constraint, required]) : file.constraint;
  return { constraint, origin: inlineCode(file.path) };
}

export function chooseEngine(facts: EngineFacts): EngineChoice {
  const name = chooseName(facts);
  const none = (problem: string): NoEngine => ({ kind: 'none', name, problem });
  const { constraint, origin } = findWish(facts, name);
  const wish = describeWish(name, constraint, origin);
  if (!isConstraint(constraint)) {
    return none(`${wish}, which is not a version. Write one such as \`1.9.8\` or \`~> 1.9\`.`);
  }
  const installed = facts.installed.filter((one) => one.name === name).map((one) => one.version);
  const byFlag = name === defaultName(facts) ? facts.defaults.version : null;
  const canBeHad = (version: string) => facts.downloads || installed.includes(version);
  // As the engines do, this takes a pre-release of 1.9.0 for 1.9.0.
  const fits = (version: string) => constraint === '' || satisfies(numbersOf(version), constraint);
  const exact = exactVersion(constraint);
  const preferred = exact === null ? [byFlag, installed[0]].filter((one) => one && fits(one)) : [];
  const version = [exact, ...preferred, newestSatisfying(installed, constraint)].find(
    (one) => one && canBeHad(one),
  );
  if (version) {
    const isOperatorsChoice = version === (byFlag ?? installed[0]);
    const tooOld = isOperatorsChoice ? null : whyTooOld({ name, version });
    return tooOld ? none(`${wish}, but ${tooOld}`) : { kind: 'exact', name, version };
  }
  if (constraint === '') {
    return none(
      `needs ${PRODUCT_NAMES[name]}, which is not installed. Install it, name a version in \`terraform_version\`, or change \`terraform_distribution\`.`,
    );
  }
  if (facts.downloads) return { kind: 'newest', name, constraint, origin };
  return none(
    `${wish}. Installed: ${installed.join(', ') || 'none'}. Put such a version on PATH, or switch \`--tf-download\` on.`,
  );
}

function numbersOf(version: string): string {
  return version.replace(/[-+].*/, '');
}
