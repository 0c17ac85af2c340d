import { counted, paragraphs } from './markdown.js';

export interface Section {
  /** Always shown, if the section is shown at all. */
  summary: string;
  /** Long text, which gives way when room is short. `render` aims at `room` characters of it. */
  detail?: { length: number; render: (room: number) => string };
  /** Errors and destroys get their room before anything else does. */
  urgent: boolean;
}

export interface Draft {
  opening: string;
  /** Most important first. */
  sections: Section[];
  closing: string;
}

const SMALLEST_DETAIL = 300;
const DETAIL_MARKUP = 200;
const OMISSION_NOTE_ROOM = 150;

/** One comment of at most `limit` characters, however much there is to say. */
export function fitComment({ opening, sections, closing }: Draft, limit: number): string {
  let room = limit - opening.length - closing.length - OMISSION_NOTE_ROOM;
  const shown: Section[] = [];
  for (const section of sections) {
    if (section.summary.length + 2 > room) break;
    room -= section.summary.length + 2;
    shown.push(section);
  }

  const details = new Map<Section, string>();
  for (const urgent of [true, false]) {
    // Short ones first, so that the long ones share what is left over.
    const group = shown
      .filter((section) => section.detail && section.urgent === urgent)
      .toSorted((a, b) => (a.detail?.length ?? 0) - (b.detail?.length ?? 0));
    for (const [index, section] of group.entries()) {
      const text = renderWithin(section, Math.floor(room / (group.length - index)) - 2);
      details.set(section, text);
      room -= text ? text.length + 2 : 0;
    }
  }

  const omitted = sections.length - shown.length;
  const bare = [...details.values()].filter((text) => text === '').length;
  return paragraphs(
    opening,
    ...shown.map((section) => paragraphs(section.summary, details.get(section))),
    bare > 0 && `There was no room for the output of ${counted(bare, 'project')}.`,
    omitted > 0 &&
      `There was no room for ${counted(omitted, 'more project')}; see the commit statuses.`,
    closing,
  );
}

function renderWithin({ detail }: Section, room: number): string {
  if (!detail) return '';
  // A fence grows with the backticks in its text, so the first try can overshoot.
  for (
    let aim = room - DETAIL_MARKUP;
    aim >= Math.min(SMALLEST_DETAIL, detail.length);
    aim = Math.floor(aim / 2) - 1
  ) {
    const text = detail.render(aim);
    if (text.length <= room) return text;
  }
  return '';
}
