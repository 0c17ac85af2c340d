export class GiteaApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Calls `/api/v1` as one account. */
export class GiteaApi {
  constructor(
    readonly baseUrl: string,
    private readonly authorization: string,
  ) {}

  async call(method: string, path: string, body?: object): Promise<unknown> {
    const reply = await fetch(`${this.baseUrl}/api/v1${path}`, {
      method,
      headers: { authorization: this.authorization, 'content-type': 'application/json' },
      ...(body && { body: JSON.stringify(body) }),
      signal: AbortSignal.timeout(60_000),
    });
    const text = await reply.text();
    if (!reply.ok) {
      const message = `Gitea answered ${reply.status} to ${method} ${path}: ${text.trim()}`;
      throw new GiteaApiError(message, reply.status);
    }
    return text === '' ? null : JSON.parse(text);
  }
}
