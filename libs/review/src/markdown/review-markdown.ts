import { bullets, code, counted, fenced, folded, listed, paragraphs } from '#core/comment/markdown';
import type { Hazard, HazardRule } from '#core/hazard';
import type { AwaitedValue, ChangeAction, ChangeCounts, PlanReview } from '#core/plan-review';
import { attributeLines, resourceLines } from './diff-lines.js';
import { groupHazards, hazardPart } from './hazard-parts.js';
import { leading, partOf, type Part } from './part.js';
import { addressCode, addressList } from './prose.js';

export const LINES_BEFORE_FOLDING = 60;
const MOST_AWAITED = 10;
const MOST_USES = 5;
const ABOUT_DESTROYS: readonly HazardRule[] = ['data-loss', 'destroy', 'replace'];

export function countsLine(counts: ChangeCounts): string {
  const parts = [
    counts.import > 0 && `${counts.import} to import`,
    `${counts.add} to add`,
    `${counts.change} to change`,
    `${counts.destroy} to destroy`,
    counts.forget > 0 && `${counts.forget} to forget`,
  ];
  return `Plan: ${parts.filter(Boolean).join(', ')}.`;
}

/** What a reader must learn even if there is no room for any of `reviewParts`. A few short lines. */
export function reviewAlerts({ resources }: PlanReview, hazards: Hazard[]): string[] {
  const named = (action: ChangeAction, verb: string) => {
    const found = resources.filter((resource) => resource.action === action);
    return found.length > 0 && `⚠️ **${verb}** ${addressList(found)}`;
  };
  const rules = groupHazards(hazards).map(({ rule, severity }) => `${code(rule)} (${severity})`);
  return [
    named('delete', 'Destroys'),
    named('replace', 'Replaces'),
    named('unknown', 'Unknown action on'),
    rules.length > 0 && `**Hazards:** ${rules.join(', ')}`,
  ].filter((alert) => alert !== false);
}

/** In reading order. */
export function reviewParts(review: PlanReview, hazards: Hazard[]): Part[] {
  const groups = groupHazards(hazards);
  const hazardsOf = (aboutDestroys: boolean) =>
    groups.filter(({ rule }) => ABOUT_DESTROYS.includes(rule) === aboutDestroys).map(hazardPart);
  const changes = (urgent: boolean, ...actions: ChangeAction[]) => {
    const found = actions.flatMap((action) =>
      review.resources.filter((one) => one.action === action && !one.onlyDefaultTags),
    );
    return diffPart(urgent, found.length, (room) => resourceLines(found, room));
  };
  const { outputs } = review;
  return [
    ...headed('Destroys and replacements', [
      ...hazardsOf(true),
      ...changes(true, 'delete', 'replace'),
    ]),
    ...headed(hazardsOf(true).length > 0 ? 'Other hazards' : 'Hazards', hazardsOf(false)),
    ...headed('Unknown actions', changes(true, 'unknown')),
    ...headed('Updates', [...changes(false, 'update'), ...defaultTagsPart(review)]),
    ...headed('Known only after apply', awaitedPart(review.awaited ?? [])),
    ...headed('Creates', changes(false, 'create')),
    ...headed('Read during the apply', changes(false, 'read')),
    ...headed('Moves and imports', changes(false, 'move', 'import')),
    ...headed('Forgotten, and left running', changes(false, 'forget')),
    ...headed(
      'Outputs',
      diffPart(false, outputs.length, (room) => attributeLines(outputs, room)),
    ),
  ];
}

/** The whole review, for where there is no limit on length. */
export function reviewMarkdown(review: PlanReview, hazards: Hazard[], changes: boolean): string {
  return paragraphs(
    headline(review, changes),
    bullets(reviewAlerts(review, hazards)),
    ...reviewParts(review, hazards).map((part) => part.render(Infinity)),
  );
}

export function headline({ counts }: PlanReview, changes: boolean): string {
  return `**${changes ? countsLine(counts) : 'No changes.'}**`;
}

function headed(title: string, [first, ...rest]: Part[]): Part[] {
  if (!first) return [];
  const render = (room: number) => paragraphs(`#### ${title}`, first.render(room));
  return [{ ...first, render }, ...rest];
}

function diffPart(urgent: boolean, count: number, linesWithin: (room: number) => string[]): Part[] {
  const render = (room: number) => {
    const text = linesWithin(room).join('\n');
    const block = fenced(text, 'diff');
    const isLong = !urgent && text.split('\n').length > LINES_BEFORE_FOLDING;
    return isLong ? folded(`Show ${counted(count, 'change')}`, block) : block;
  };
  return count === 0 ? [] : [partOf(urgent, render)];
}

function defaultTagsPart({ resources }: PlanReview): Part[] {
  const tagged = resources.filter(({ onlyDefaultTags }) => onlyDefaultTags);
  const paths = new Set(tagged.flatMap(({ attributes }) => attributes.map(({ path }) => path)));
  const tags = listed([...paths].filter((path) => path.startsWith('tags_all')).map(addressCode), 3);
  const line = `Only default tags (${tags || code('tags_all')}) change on ${counted(tagged.length, 'resource')}: ${addressList(tagged, 3)}.`;
  return tagged.length === 0 ? [] : [partOf(false, () => line)];
}

function awaitedPart(awaited: AwaitedValue[]): Part[] {
  const lines = awaited.slice(0, MOST_AWAITED).map(({ address, attribute, usedBy }) => {
    const uses = usedBy
      .toSorted((a, b) => Number(b.forcesReplacement) - Number(a.forcesReplacement))
      .map(
        (use) =>
          `${addressCode(`${use.address}.${use.attribute}`)}${use.forcesReplacement ? ' (**forces replacement**)' : ''}`,
      );
    return `- ${addressCode(`${address}.${attribute}`)} decides ${listed(uses, MOST_USES)}.`;
  });
  const render = (room: number) => {
    const shown = leading(lines, room);
    const missing = awaited.length - shown.length;
    return [...shown, ...(missing > 0 ? [`- ${counted(missing, 'more value')}.`] : [])].join('\n');
  };
  return awaited.length === 0 ? [] : [partOf(false, render)];
}
