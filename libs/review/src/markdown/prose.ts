import { code, listed, printable, shortened } from '#core/comment/markdown';

const LONGEST_ADDRESS = 300;
const LONGEST_PROSE = 1500;
/** Spans in backticks, and words that a forge would take for a mention, a link or markup. */
const NOT_PLAIN = /(?:`[^`]*`|`|[^\s`]*(?:[@#<>[\]*~\\&$]|:\/\/|www\.)[^\s`]*)+/g;

export function addressCode(address: string): string {
  return code(shortened(address, LONGEST_ADDRESS));
}

export function addressList(items: { address: string }[], most?: number): string {
  return listed([...new Set(items.map(({ address }) => address))].map(addressCode), most);
}

/** Plain text with code in backticks, as one line that is safe even if they do not pair up. */
export function prose(text: string): string {
  const line = printable(shortened(text, LONGEST_PROSE).replaceAll(/\s+/g, ' '));
  return line.replace(NOT_PLAIN, (span) => code(span.replaceAll('`', '')));
}
