import { code, counted, fenced, paragraphs } from '#core/comment/markdown';
import { HAZARD_RULES, type Hazard } from '#core/hazard';
import { leading, partOf, type Part } from './part.js';
import { addressCode, addressList, prose } from './prose.js';

const MOST_EXPLAINED = 10;
const MOST_ALIKE = 5;
const MOST_NAMED = 20;

const SIGNS: Record<Hazard['severity'], string> = { warn: '⚠️', accept: '✋', block: '⛔' };

/** One for each rule. `all` is never empty. */
export interface HazardGroup extends Pick<Hazard, 'rule' | 'severity'> {
  all: Hazard[];
}

export function groupHazards(hazards: Hazard[]): HazardGroup[] {
  return HAZARD_RULES.flatMap((rule) => {
    const all = hazards.filter((hazard) => hazard.rule === rule);
    return all[0] ? { rule, severity: all[0].severity, all } : [];
  });
}

export function hazardPart({ rule, severity, all }: HazardGroup): Part {
  const amount = all.length > 1 ? `, ${counted(all.length, 'finding')}` : '';
  const title = `${SIGNS[severity]} **${code(rule)}** (${severity}${amount})`;
  const cases = alike(all);
  const explained = cases.slice(0, MOST_EXPLAINED);
  const [fix = '', ...otherFixes] = new Set(explained.map(([first]) => prose(first.fix)));
  const sharedFix = otherFixes.length === 0 ? `**Fix:** ${fix}` : '';
  const items = explained.map((same) => {
    const [first] = same;
    const attribute = first.attribute === null ? '' : `, at ${addressCode(first.attribute)}`;
    const ownFix = sharedFix ? '' : ` **Fix:** ${prose(first.fix)}`;
    return `- ${addressList(same, MOST_ALIKE)}${attribute}: ${prose(first.message)}${ownFix}`;
  });
  const snippets = [...new Set(all.flatMap(({ snippet }) => snippet ?? []))].map(
    (snippet) => `${snippet.trimEnd()}\n`,
  );

  return partOf(true, (room) => {
    const forItems = (room - sharedFix.length) / (snippets.length > 0 ? 2 : 1);
    const shown = leading(items, forItems);
    const rest = cases.slice(shown.length).flat();
    const named = addressList(rest, room === Infinity ? MOST_NAMED : 1);
    const list = [
      ...shown,
      ...(rest.length > 0 ? [`- ${shown.length > 0 ? 'Also at' : 'At'} ${named}.`] : []),
    ].join('\n');
    // Only whole blocks can be pasted.
    const blocks = leading(snippets, room - sharedFix.length - list.length);
    const missing = snippets.length - blocks.length;
    return paragraphs(
      title,
      list,
      sharedFix,
      blocks.length > 0 && fenced(blocks.join('\n'), 'hcl'),
      missing > 0 && `There was no room for ${counted(missing, 'more block')}.`,
    );
  });
}

/** Those that differ only in their address are explained once. */
function alike(hazards: Hazard[]): [Hazard, ...Hazard[]][] {
  const cases = new Map<string, [Hazard, ...Hazard[]]>();
  for (const hazard of hazards) {
    const key = JSON.stringify([hazard.attribute, hazard.message, hazard.fix]);
    const same = cases.get(key);
    if (same) same.push(hazard);
    else cases.set(key, [hazard]);
  }
  return [...cases.values()];
}
