import { AsyncLocalStorage } from 'node:async_hooks';
import type { Logger } from 'pino';
import { codeOf, messageOf } from '#core/errors';

export interface RequestContext {
  ids: { requestId: string; runId?: string };
  /** Work that a request has only set off, such as the outbox's, soon serves others too. */
  isAnswered: boolean;
}

export const requestContext = new AsyncLocalStorage<RequestContext>();

/** Adds the ids of the request being answered to every line. */
export function serverLogger(logger: Logger): Logger {
  const log = (fields: object) => {
    const context = requestContext.getStore();
    return context?.isAnswered === false ? { ...context.ids, ...fields } : fields;
  };
  return logger.child({}, { formatters: { log }, serializers: { err: describeError } });
}

/** An error's other fields can hold anything, such as the values of a failed query. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { message: messageOf(error) };
  const { message, stack, cause } = error;
  const type = error.constructor.name;
  return { type, message, code: codeOf(error), stack, cause: cause && messageOf(cause) };
}
