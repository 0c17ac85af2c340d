const NAMES = ['actor', 'repo', 'project', 'action', 'since', 'until'] as const;
const TIMES: readonly string[] = ['since', 'until'];

export type Filters = Partial<Record<(typeof NAMES)[number], string>>;

/** From an address or a form. Times become UTC, and what is empty or no time is left out. */
export function readFilters(source: URLSearchParams | FormData): Filters {
  const filters: Filters = {};
  for (const name of NAMES) {
    const value = source.get(name);
    const text = typeof value === 'string' ? value.trim() : '';
    if (text === '') continue;
    if (!TIMES.includes(name)) filters[name] = text;
    else if (!Number.isNaN(Date.parse(text))) filters[name] = new Date(text).toISOString();
  }
  return filters;
}

/** As a `datetime-local` input wants it. */
export function localTime(time: string | undefined): string {
  if (!time) return '';
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Each action, after its family where that has several. */
export function withFamilies(actions: string[]): string[] {
  const families = actions.map((action) => action.split('.')[0] ?? action);
  const shared = families.filter((family, index) => families.indexOf(family) !== index);
  return [...new Set([...shared, ...actions])].toSorted();
}
