/** Where to go after signing in. `next` may have the console's own path before it, or not. */
export function nextUrl(next: unknown, publicUrl: string): string {
  const home = `${publicUrl}/`;
  if (typeof next !== 'string' || next.length > 2000) return home;
  const readings = /^\/(?![/\\])/.test(next) ? [next, publicUrl + next] : [next];
  const urls = readings
    .filter((text) => URL.canParse(text, home))
    .map((text) => new URL(text, home));
  return urls.find(({ href }) => href.startsWith(home))?.href ?? home;
}
