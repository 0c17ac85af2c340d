/** A log that is too long to hold comes in pieces, and can be read any number of times. */
export type LogText = string | AsyncIterable<string>;

export function piecesOf(text: LogText): Iterable<string> | AsyncIterable<string> {
  return typeof text === 'string' ? [text] : text;
}

export function joinTexts(texts: readonly LogText[]): LogText {
  if (texts.every((text) => typeof text === 'string')) return texts.join('');
  return {
    async *[Symbol.asyncIterator]() {
      for (const text of texts) yield* piecesOf(text);
    },
  };
}

/** All of it, or its last `characters`. */
export async function readText(text: LogText, characters = Infinity): Promise<string> {
  let read = '';
  for await (const piece of piecesOf(text)) read = (read + piece).slice(-characters);
  return read;
}
