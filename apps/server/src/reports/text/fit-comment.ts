import { counted, paragraphs } from '#core/comment/markdown';
import type { Part } from '#review/markdown/part';

export interface Section {
  /** Always shown, if the section is shown at all. */
  summary: string;
  /** Stands in for a summary that does not fit. */
  brief?: string;
  /** In reading order. */
  details?: Part[];
}

export interface Draft {
  opening: string;
  /** Most important first. */
  sections: Section[];
  closing: string;
}

const SMALLEST_DETAIL = 100;
const DETAIL_MARKUP = 200;
const OMISSION_NOTE_ROOM = 150;

/** One comment of at most `limit` characters, however much there is to say. */
export function fitComment({ opening, sections, closing }: Draft, limit: number): string {
  let room = limit - opening.length - closing.length - OMISSION_NOTE_ROOM;
  const mostReserved = room / 2;
  const shown: Section[] = [];
  // Many harmless projects must not crowd out an error or a destroy, nor the other way round.
  let reserved = 0;
  for (const section of sections) {
    const urgent = (section.details ?? []).filter((detail) => detail.urgent);
    const free = room - (urgent.length > 0 ? 0 : Math.min(reserved, mostReserved));
    const summary = [section.summary, section.brief].find(
      (text) => text && text.length + 2 <= free,
    );
    if (!summary) break;
    room -= summary.length + 2;
    reserved += urgent.reduce((sum, { length }) => sum + length + DETAIL_MARKUP, 0);
    shown.push({ ...section, summary });
  }

  const texts = new Map<Part, string>();
  for (const urgent of [true, false]) {
    // Short ones first, so that the long ones share what is left over.
    const group = shown
      .flatMap(({ details = [] }) => details.filter((detail) => detail.urgent === urgent))
      .toSorted((a, b) => a.length - b.length);
    for (const [index, detail] of group.entries()) {
      const text = renderWithin(detail, Math.floor(room / (group.length - index)) - 2);
      texts.set(detail, text);
      room -= text ? text.length + 2 : 0;
    }
  }

  const textsOf = ({ details = [] }: Section) => details.map((detail) => texts.get(detail));
  const omitted = sections.length - shown.length;
  const bare = shown.filter((section) => textsOf(section).includes('')).length;
  return paragraphs(
    opening,
    ...shown.map((section) => paragraphs(section.summary, ...textsOf(section))),
    bare > 0 && `There was no room for all the output of ${counted(bare, 'project')}.`,
    omitted > 0 &&
      `There was no room for ${counted(omitted, 'more project')}; see the commit statuses.`,
    closing,
  );
}

function renderWithin({ length, render }: Part, room: number): string {
  // A fence grows with the backticks in its text, so the first tries can overshoot.
  const aims = length <= room ? [length] : [];
  for (let aim = room - DETAIL_MARKUP; aim >= SMALLEST_DETAIL; aim = Math.floor(aim / 2)) {
    aims.push(aim);
  }
  for (const aim of aims) {
    const text = render(aim);
    if (text.length <= room) return text;
  }
  return '';
}
