import {
  Catch,
  HttpException,
  HttpStatus,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { Response } from 'express';
import { messageOf } from '#core/errors';
import { basePathOf } from '../common/base-path.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';

const escape = (text: string) => text.replaceAll(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** A browser is between two sites here, so it gets a page rather than JSON. */
@Catch()
export class FailurePageFilter implements ExceptionFilter {
  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const isOwn = error instanceof HttpException;
    if (!isOwn) {
      // Only the words: the error itself may hold the provider's reply, tokens included.
      const code = error instanceof Error && 'error' in error ? ` (${String(error.error)})` : '';
      const cause = error instanceof Error && error.cause instanceof Error ? error.cause : null;
      this.runtime.logger.warn(
        `Sign-in failed: ${messageOf(error)}${code}${cause ? `: ${cause.message}` : ''}`,
      );
    }
    const message = isOwn
      ? error.message
      : "The provider did not confirm who you are. The server's log says why.";
    host
      .switchToHttp()
      .getResponse<Response>()
      .status(isOwn ? error.getStatus() : HttpStatus.BAD_GATEWAY)
      .type('html').send(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Not signed in · Planlock</title>
<main>
<h1>You are not signed in</h1>
<p>${escape(message)}</p>
<p><a href="${escape(basePathOf(this.runtime.settings.publicUrl))}/">Back to Planlock</a></p>
</main>
</html>
`);
  }
}
