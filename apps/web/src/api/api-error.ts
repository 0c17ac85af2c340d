export class ApiError extends Error {
  constructor(
    readonly status: number,
    body: unknown,
  ) {
    super(messageOf(body) ?? `The server answered with status ${status}.`);
  }
}

/** A proxy in front of the server may answer with anything. */
function messageOf(body: unknown): string | null {
  if (typeof body !== 'object' || body === null || !('message' in body)) return null;
  return typeof body.message === 'string' ? body.message : null;
}

/** Whether the server understood and said no, so that asking again will not help. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status < 500 && error.status !== 429;
}

export function describeError(error: Error): string {
  return error instanceof ApiError
    ? error.message
    : 'Planlock cannot be reached. Check your connection.';
}
