import { readFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { codeOf, messageOf, UserError } from '#core/errors';
import { HAZARD_RULES, rateFindings, SEVERITIES, type Severities } from '#core/hazard';
import { didYouMean } from '#core/suggest';
import { hasChanges } from '#review/changes';
import { reviewMarkdown } from '#review/markdown/review-markdown';
import { HOW_TO_MAKE_ONE, readPlanFile } from '#review/plan-file';
import { Redactor } from '#review/redactor';
import { reviewPlan } from '#review/review-plan';

const NEEDS_ATTENTION = 2;

export function reviewCommand(): Command {
  return new Command('review')
    .description('review a plan offline; exits with 2 if something needs accepting or is blocked')
    .argument('<plan>', 'what `terraform show -json PLANFILE` printed, or - for standard input')
    .addOption(
      new Option('--format <format>', 'of the review')
        .choices(['markdown', 'json'])
        .default('markdown'),
    )
    .option('--hazard <rule=severity>', `${SEVERITIES.join(', ')}; may be repeated`, addSeverity)
    .action(review);
}

function addSeverity(setting: string, earlier: Severities | undefined): Severities {
  const [, name = setting, level] = /^(.*?)=(.*)$/.exec(setting) ?? [];
  const rule = HAZARD_RULES.find((known) => known === name);
  const severity = SEVERITIES.find((known) => known === level);
  if (!rule) {
    const remedy = didYouMean(name, HAZARD_RULES, `The rules are ${HAZARD_RULES.join(', ')}.`);
    throw new InvalidArgumentError(`There is no such rule. ${remedy}`);
  }
  if (!severity) {
    throw new InvalidArgumentError(`Write ${rule}= and one of ${SEVERITIES.join(', ')}.`);
  }
  return { ...earlier, [rule]: severity };
}

async function review(file: string, options: { format: string; hazard?: Severities }) {
  const plan = readPlanFile(await read(file), file === '-' ? 'Standard input' : file);
  const redactor = new Redactor();
  redactor.learnFromPlan(plan);
  const reviewed = reviewPlan(plan, '', redactor);
  const hazards = rateFindings(reviewed.findings ?? [], options.hazard ?? {});
  if (hazards.some(({ severity }) => severity !== 'warn')) process.exitCode = NEEDS_ATTENTION;
  await print(
    options.format === 'json'
      ? JSON.stringify({ summary: reviewed.counts, hazards }, null, 2)
      : reviewMarkdown(reviewed, hazards, hasChanges(plan)),
  );
}

async function read(file: string): Promise<Buffer> {
  try {
    return await (file === '-' ? buffer(process.stdin) : readFile(file));
  } catch (error) {
    const why = { ENOENT: 'there is no such file', EISDIR: 'it is a directory' }[
      codeOf(error) ?? ''
    ];
    throw new UserError(`Cannot read ${file}: ${why ?? messageOf(error)}. ${HOW_TO_MAKE_ONE}`);
  }
}

async function print(text: string): Promise<void> {
  try {
    await pipeline(Readable.from([`${text}\n`]), process.stdout);
  } catch (error) {
    // The reader, such as `head`, has seen enough.
    if (codeOf(error) !== 'EPIPE') throw error;
  }
}
