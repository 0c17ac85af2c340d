import { printable, shortened } from '#core/comment/markdown';
import type { AttributeChange, ChangeAction, ResourceChange, ShownValue } from '#core/plan-review';
import { leading } from './part.js';

const LONGEST_HEADING = 700;
const LONGEST_ROW = 120;
const NOTE_ROOM = 40;

const SIGNS: Record<ChangeAction, string> = {
  delete: '-',
  replace: '-',
  update: '!',
  create: '+',
  read: ' ',
  move: ' ',
  import: ' ',
  forget: '!',
  unknown: '!',
};

const VERBS: Partial<Record<ChangeAction, string>> = { delete: 'destroy', unknown: 'change' };

/** Every resource gets its heading before any gets its attributes. */
export function resourceLines(resources: ResourceChange[], room: number): string[] {
  const headings = leading(resources.map(headingOf), room - NOTE_ROOM);
  let left = room - headings.join('\n').length - NOTE_ROOM;
  const lines = resources.slice(0, headings.length).flatMap((resource, index) => {
    // All that a destroyed resource has goes with it.
    const hasRows = resource.action !== 'delete' && left > NOTE_ROOM;
    const telling = tellingAttributes(resource);
    const rows = hasRows ? attributeLines(telling, left, resource.attributesOmitted) : [];
    left -= rows.reduce((sum, row) => sum + row.length + 1, 0);
    return [headings[index] ?? '', ...rows];
  });
  const omitted = resources.length - headings.length;
  return omitted > 0 ? [...lines, `# … and ${omitted} more`] : lines;
}

export function attributeLines(attributes: AttributeChange[], room: number, omitted = 0): string[] {
  const rows = leading(attributes.map(rowOf), room - NOTE_ROOM);
  const missing = omitted + attributes.length - rows.length;
  return missing > 0 ? [...rows, `#     … and ${missing} more`] : rows;
}

/** A new object has dozens of attributes that are empty, or that the provider fills in. */
function tellingAttributes({ action, attributes }: ResourceChange): AttributeChange[] {
  if (action !== 'create' && action !== 'replace') return attributes;
  return attributes.filter(
    ({ before, after, forcesReplacement }) =>
      forcesReplacement || (after.kind !== 'unknown' && !(isEmpty(before) && isEmpty(after))),
  );
}

function isEmpty(value: ShownValue): boolean {
  return ['null', '""', '[]', '{}'].includes(textOf(value));
}

function headingOf({ action, address, note }: ResourceChange): string {
  const heading = `${SIGNS[action]} ${VERBS[action] ?? action} ${address}${note ? `  # ${note}` : ''}`;
  return printable(shortened(heading, LONGEST_HEADING));
}

function rowOf({ path, before, after, forcesReplacement }: AttributeChange): string {
  const forces = forcesReplacement ? '  # forces replacement' : '';
  const side = (sign: string, value: ShownValue) => {
    const [first, ...rest] = textOf(value).split('\n');
    return [`${path} = ${first}${forces}`, ...rest.map((line) => `  ${line}`)]
      .map((line) => `${sign}     ${printable(line.replaceAll('\t', '  '))}`)
      .join('\n');
  };
  if (before.kind === 'absent') return side('+', after);
  if (after.kind === 'absent') return side('-', before);
  const both = `${textOf(before)} -> ${textOf(after)}`;
  return both.length > LONGEST_ROW || both.includes('\n')
    ? `${side('-', before)}\n${side('+', after)}`
    : printable(`!     ${path} = ${both}${forces}`);
}

function textOf(value: ShownValue): string {
  if (value.kind === 'known') return value.text;
  return { absent: 'null', sensitive: '(sensitive value)', unknown: '(known after apply)' }[
    value.kind
  ];
}
