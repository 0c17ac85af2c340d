import type { Value } from '../api/types';
import { blockOf, escapeForHcl, keyText, quote, stepsOf, type Block, type Step } from './hcl-paths';
import type { DriftFinding } from './types';

export interface Edit {
  /** Prose: what to do, and where. */
  instruction: string;
  code: string | null;
  notes: string[];
}

interface Place {
  steps: Step[];
  /** Null if it is gone, and undefined if it must not or cannot be shown. */
  value: string | null | undefined;
}

/** What the server puts in place of a secret, or of the end of a long value. */
const INCOMPLETE =
  /\((?:redacted|sensitive value|known after apply|the same JSON: .*|\d+ more characters)\)/;
const HEREDOC = '<<-EOT\n';

/**
 * The edits with which the code lets a change by hand stand: `accept` adopts it, `ignore` stops
 * caring. Null where no edit would do.
 */
export function editsFor(finding: DriftFinding): { accept: Edit | null; ignore: Edit | null } {
  const block = blockOf(finding.address);
  const none = { accept: null, ignore: null };
  if (!block || finding.cause !== 'outside' || finding.follows !== null) return none;
  if (finding.gone) return { accept: removal(block), ignore: null };
  const places = placesOf(finding);
  if (places.length === 0) return none;
  const notes = [
    ...(block.key ? [`The block declares more than \`${block.key}\`, and this changes all.`] : []),
    ...(block.module ? ['Every user of that module gets the change.'] : []),
    ...(finding.attributesOmitted > 0 ? ['More attributes differ than are listed here.'] : []),
  ];
  return { accept: acceptance(block, places, notes), ignore: ignoring(block, places, notes) };
}

function placesOf({ attributes }: DriftFinding): Place[] {
  const places = attributes
    // The provider works these out, so the code cannot set them.
    .filter(({ configured }) => configured.kind !== 'unknown')
    .map(({ path, actual }) => {
      const { steps, whole } = stepsOf(path);
      return { steps, value: whole ? hclOf(actual) : undefined };
    })
    .filter(({ steps }) => steps.length > 0);
  const hasTags = places.some(({ steps }) => steps[0] === 'tags');
  return places.filter(({ steps }) => !hasTags || steps[0] !== 'tags_all');
}

function hclOf(value: Value): Place['value'] {
  if (value.kind === 'absent') return null;
  if (value.kind !== 'known' || INCOMPLETE.test(value.text)) return undefined;
  if (!value.text.startsWith(HEREDOC)) return escapeForHcl(value.text);
  // Without the dash, which would take the lines' own indentation away.
  return `<<EOT\n${escapeForHcl(value.text.slice(HEREDOC.length), { quoted: false })}`;
}

const where = ({ module }: Block) => (module ? `the source of \`${module}\`` : 'the project');

function removal(block: Block): Edit {
  const what = block.key
    ? `Take \`${block.key}\` out of the \`count\` or \`for_each\` of`
    : 'Delete';
  const instruction = `${what} \`${block.header}\` in ${where(block)}, and whatever refers to it.`;
  return { instruction, code: null, notes: [] };
}

function acceptance(block: Block, places: Place[], notes: string[]): Edit {
  const has = (test: (value: Place['value']) => boolean | undefined) =>
    places.some(({ value }) => test(value));
  return {
    instruction: `Set this in ${where(block)}, or in the variable that it comes from. Leave the rest as it is.`,
    code: wrap(`${block.header} {`, membersOf(places, 'block'), '}').join('\n'),
    notes: [
      ...notes,
      ...(has((value) => value === undefined)
        ? ['A secret or very long value is not shown. Look it up where it was changed.']
        : []),
      ...(has((value) => value?.startsWith('<<'))
        ? ['If the text does not end in a line break, put `chomp()` around it.']
        : []),
    ],
  };
}

function ignoring(block: Block, places: Place[], notes: string[]): Edit {
  // An item of a set has no index, and a path does not tell a set from a list.
  const upToList = ({ steps }: Place) => {
    const end = steps.findIndex((step) => typeof step === 'number');
    return (end === -1 ? steps : steps.slice(0, end)).map(String);
  };
  const entries = places
    .map(upToList)
    .map(([name, ...keys]) => name + keys.map((key) => `[${quote(key)}]`).join(''));
  const line = `ignore_changes = [${[...new Set(entries)].join(', ')}]`;
  const widens = places.some((place) => upToList(place).length < place.steps.length);
  return {
    instruction: `Add this in ${where(block)}, or extend the \`ignore_changes\` that is there. Later edits of these attributes in the code are then ignored too.`,
    code: wrap(`${block.header} {`, wrap('lifecycle {', [line], '}'), '}').join('\n'),
    notes: [...notes, ...(widens ? ['A list or set is ignored as a whole.'] : [])],
  };
}

/** A heredoc is one entry, so only its first line is indented. */
function wrap(opening: string, lines: string[], closing: string): string[] {
  return [opening, ...lines.map((line) => `  ${line}`), closing];
}

function byFirstStep(places: Place[]): [Step, Place[]][] {
  const groups = new Map<Step, Place[]>();
  for (const { steps, value } of places) {
    const [first = '', ...rest] = steps;
    groups.set(first, [...(groups.get(first) ?? []), { steps: rest, value }]);
  }
  return [...groups];
}

function membersOf(places: Place[], container: 'block' | 'value'): string[] {
  return byFirstStep(places).flatMap(([step, inner]) => {
    const isItem = typeof step === 'number';
    const name = isItem ? `item ${step + 1}` : keyText(step);
    const [start, end] = isItem ? ['', `, # ${name}`] : [`${name} = `, ''];
    const leaf = inner.find(({ steps }) => steps.length === 0);
    if (leaf?.value === null) return `# remove ${name}`;
    if (leaf?.value === undefined && leaf) return `# set ${name} to its present value`;
    if (leaf)
      return start + leaf.value + (isItem && leaf.value?.startsWith('<<') ? '\n' : '') + end;

    const isList = typeof inner[0]?.steps[0] === 'number';
    // In a block, a list of objects is nearly always written as blocks.
    if (container === 'block' && isList && inner.every(({ steps }) => steps.length > 1)) {
      return byFirstStep(inner).flatMap(([index, members]) =>
        wrap(`${name} { # block ${Number(index) + 1}`, membersOf(members, 'block'), '}'),
      );
    }
    const [opening, closing] = isList ? ['[', ']'] : ['{', '}'];
    return wrap(start + opening, ['# …', ...membersOf(inner, 'value')], closing + end);
  });
}
