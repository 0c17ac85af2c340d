import { HttpBrowser } from './http-browser.js';

export interface ApiReply {
  status: number;
  headers: Headers;
  text: string;
  /** Parsed, if it is JSON. */
  body: any;
}

type HeaderMap = Record<string, string>;

/** One caller of `/api/v1`. Paths are below it, such as `plans`. No status makes it throw. */
export class ApiClient {
  constructor(
    readonly url: string,
    readonly headers: HeaderMap = {},
    readonly browser = new HttpBrowser(),
  ) {}

  /** For a browser that has just signed in. */
  static async ofSession(url: string, browser: HttpBrowser): Promise<ApiClient> {
    const { body } = await new ApiClient(url, {}, browser).get('session');
    if (!body?.user) throw new Error(`Nobody is signed in: ${JSON.stringify(body)}`);
    const headers = { 'x-csrf-token': body.csrfToken, origin: new URL(url).origin };
    return new ApiClient(url, headers, browser);
  }

  get(path: string, headers?: HeaderMap) {
    return this.send('GET', path, undefined, headers);
  }

  post(path: string, body: object = {}, headers?: HeaderMap) {
    return this.send('POST', path, body, headers);
  }

  put(path: string, body: object = {}, headers?: HeaderMap) {
    return this.send('PUT', path, body, headers);
  }

  delete(path: string, headers?: HeaderMap) {
    return this.send('DELETE', path, undefined, headers);
  }

  /** Leaves the body unread, for streams. */
  open(path: string, init: Omit<RequestInit, 'headers'> & { headers?: HeaderMap } = {}) {
    const headers = { 'content-type': 'application/json', ...this.headers, ...init.headers };
    return this.browser.fetch(`${this.url}/api/v1/${path.replace(/^\//, '')}`, {
      ...init,
      headers,
    });
  }

  async send(method: string, path: string, body?: object, headers?: HeaderMap): Promise<ApiReply> {
    const reply = await this.open(path, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    const isJson = reply.headers.get('content-type')?.startsWith('application/json');
    return {
      status: reply.status,
      headers: reply.headers,
      text,
      body: isJson ? JSON.parse(text) : text,
    };
  }
}
