/** In the JSON syntax a list of objects may stand for one object, and `//` is a comment. */
export function entriesOf(parents: unknown[]): [string, unknown][] {
  return parents
    .flat()
    .flatMap((parent) => (typeof parent === 'object' && parent ? Object.entries(parent) : []))
    .filter(([key]) => key !== '//');
}

export const valuesOf = (parents: unknown[], name?: string) =>
  entriesOf(parents).flatMap(([key, value]) => (name === undefined || key === name ? [value] : []));

export const stringsOf = (parents: unknown[], name: string) =>
  valuesOf(parents, name).filter((value) => typeof value === 'string');
