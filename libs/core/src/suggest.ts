const MAX_TYPOS = 2;

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const substitute = previous[column]! + (a[row] === b[column] ? 0 : 1);
      current.push(Math.min(substitute, previous[column + 1]! + 1, current[column]! + 1));
    }
    previous = current;
  }
  return previous[b.length]!;
}

/** The candidate that `word` is most likely a typo of. */
export function closestWord(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.min(MAX_TYPOS, Math.floor(word.length / 2)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** A sentence that suggests the closest candidate, or `otherwise` if none is close. */
export function didYouMean(word: string, candidates: Iterable<string>, otherwise: string): string {
  const closest = closestWord(word, candidates);
  return closest === undefined ? otherwise : `Did you mean \`${closest}\`?`;
}
