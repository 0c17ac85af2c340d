export interface Span {
  kind: 'text' | 'code' | 'bold';
  text: string;
}

// As in Markdown, code that holds backticks is fenced by a longer run of them.
const MARKUP = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)|\*\*(.+?)\*\*/gs;

export function parseProse(prose: string): Span[] {
  const spans: Span[] = [];
  let end = 0;
  for (const match of prose.matchAll(MARKUP)) {
    const [whole, , code, bold = ''] = match;
    spans.push(
      { kind: 'text', text: prose.slice(end, match.index) },
      code ? { kind: 'code', text: code.replace(/^ (.+) $/s, '$1') } : { kind: 'bold', text: bold },
    );
    end = match.index + whole.length;
  }
  spans.push({ kind: 'text', text: prose.slice(end) });
  return spans.filter(({ text }) => text !== '');
}
