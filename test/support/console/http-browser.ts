/** Keeps cookies and follows nothing by itself. Like a real one, it ignores ports. */
export class HttpBrowser {
  readonly cookies = new Map<string, string>();

  get cookie(): string {
    return [...this.cookies].map((pair) => pair.join('=')).join('; ');
  }

  async fetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
    if (new URL(url).hostname !== '127.0.0.1') throw new Error(`${url} is not on loopback.`);
    const headers = new Headers(init.headers);
    if (this.cookies.size > 0) headers.set('cookie', this.cookie);
    const reply = await fetch(url, { ...init, headers, redirect: 'manual' });
    for (const line of reply.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return reply;
  }

  /** Posts a page's hidden fields along with `fields`. */
  submit(url: string | URL, page: string, fields: Record<string, string>): Promise<Response> {
    const hidden = page.matchAll(/<input type="hidden" name="([^"]+)" value="([^"]*)"/g);
    const given = Object.fromEntries(Array.from(hidden, ([, name, value]) => [name, value]));
    return this.fetch(url, { method: 'POST', body: new URLSearchParams({ ...given, ...fields }) });
  }
}

export function locationOf(reply: Response): string {
  const location = reply.headers.get('location');
  if (location === null) throw new Error(`${reply.url} answered ${reply.status}, not a redirect.`);
  return new URL(location, reply.url).href;
}
