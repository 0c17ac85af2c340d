const ENGINE_FLAG =
  'var|var-file|backend-config|target|replace|parallelism|lock|lock-timeout|refresh|input|no-color|upgrade|reconfigure|compact-warnings';

/** Shapes that no engine takes as one argument, but that worked while a shell read the line. */
const FOR_A_SHELL = [
  /^\s*--?[\w-]+\s+\S/,
  /^--?[\w-]+=['"]/,
  /^(['"]).*\1$/s,
  /^--?backend-config=\w+=(['"]).*\1$/s,
  /^(?:--?(?:target|replace)=)?[\w.-]+\[\\"/,
  new RegExp(String.raw`^-[^\s'"]+\s+--?(?:${ENGINE_FLAG})(?:[=\s]|$)`),
];

const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gsy;

/**
 * The arguments that `extra_args` items stand for: one each, unless an item was written for the
 * shell that Atlantis used to run. `expand` replaces variables, whose values are never split.
 */
export function wordsOfExtraArgs(items: string[], expand = (text: string) => text): string[] {
  return items.flatMap((item) => {
    const words = FOR_A_SHELL.some((shape) => shape.test(item)) ? split(item, expand) : null;
    return words ?? [expand(item)];
  });
}

/** Null if a quote is left open. */
function split(item: string, expand: (text: string) => string): string[] | null {
  const words: string[] = [];
  let read = 0;
  let startsWord = true;
  for (const [piece, space, single, double, escaped, bare = ''] of item.matchAll(PIECE)) {
    read += piece.length;
    if (space === undefined) {
      const text =
        single ?? escaped ?? (double === undefined ? expand(bare) : unquote(double, expand));
      words.push(startsWord ? text : `${words.pop()}${text}`);
    }
    startsWord = space !== undefined;
  }
  return read === item.length ? words : null;
}

function unquote(text: string, expand: (text: string) => string): string {
  const parts = text.split(/\\(["\\$`])/);
  return parts.map((part, index) => (index % 2 === 0 ? expand(part) : part)).join('');
}
