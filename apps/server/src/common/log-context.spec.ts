import { pino } from 'pino';
import { QueryFailedError } from 'typeorm';
import { expect, it } from 'vitest';
import { requestContext, serverLogger } from './log-context.js';

function capture() {
  const lines = [];
  const logger = serverLogger(pino({}, { write: (line) => lines.push(JSON.parse(line)) }));
  return { lines, logger };
}

it('names the request in each line, but not in work that outlasts it', () => {
  const { lines, logger } = capture();
  const context = { ids: { requestId: 'abc' }, isAnswered: false };

  requestContext.run(context, () => {
    logger.warn('During');
    context.isAnswered = true;
    logger.warn('After');
  });

  expect(lines.map(({ requestId }) => requestId)).toEqual(['abc', undefined]);
});

it("leaves a failed query's values out", () => {
  const { lines, logger } = capture();

  logger.error({ err: new QueryFailedError('INSERT', ['a comment'], new Error('disk full')) });

  expect(lines[0].err).toMatchObject({ type: 'QueryFailedError', message: 'disk full' });
  expect(JSON.stringify(lines)).not.toContain('a comment');
});
