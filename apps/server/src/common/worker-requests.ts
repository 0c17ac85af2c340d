import { once } from 'node:events';
import type { NextFunction, Request, Response } from 'express';

/**
 * Lets a stopping server finish what workers and their runs have asked. A claim whose answer is
 * cut off would leave an apply with an unknown outcome.
 */
export class WorkerRequests {
  private readonly open = new Set<Response>();
  private isClosed = false;

  readonly track = (_request: Request, response: Response, next: NextFunction): void => {
    if (this.isClosed) {
      const refusal = { statusCode: 503, message: 'This server is stopping.' };
      response.status(refusal.statusCode).set('Connection', 'close').json(refusal);
      return;
    }
    this.open.add(response.on('close', () => this.open.delete(response)));
    next();
  };

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.open].map((response) => once(response, 'close')));
  }
}
