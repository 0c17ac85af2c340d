/** A stretch of Markdown that can give way when room is short. */
export interface Part {
  /** It gets its room before others do. */
  urgent: boolean;
  /** Of its content, when nothing is left out. */
  length: number;
  /** Aims at `room` characters of content. The markup around it comes on top. */
  render: (room: number) => string;
}

export function partOf(urgent: boolean, render: Part['render']): Part {
  const whole = render(Infinity);
  return {
    urgent,
    length: whole.length,
    render: (room) => (room >= whole.length ? whole : render(room)),
  };
}

/** The first `lines` that fit in `room`, each with a line break. */
export function leading(lines: string[], room: number): string[] {
  let left = room;
  const over = lines.findIndex((line) => (left -= line.length + 1) < 0);
  return over === -1 ? lines : lines.slice(0, over);
}
