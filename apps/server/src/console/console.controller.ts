import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Controller, Get, Next, Req, Res, ServiceUnavailableException } from '@nestjs/common';
import express, { type NextFunction, type Request, type Response } from 'express';
import { Access } from '../auth/access.js';
import { basePathOf } from '../common/base-path.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { styleNonceOf } from './security-headers.js';

const WEB_DIR = fileURLToPath(new URL('../../../web/', import.meta.url));
/** A program that asks for a wrong path here must get a 404, not a page. */
const NOT_A_PAGE = /^\/(api|assets|events|internal|\.well-known)(\/|$)/i;

const serveFile = express.static(WEB_DIR, {
  index: false,
  redirect: false,
  // An asset's name holds a hash of its contents.
  setHeaders: (response) => response.setHeader('Cache-Control', 'max-age=31536000, immutable'),
});

/** Public, because the console's files hold no data. */
@Controller()
export class ConsoleController {
  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  @Get('assets/:file')
  @Access('public')
  asset(@Req() request: Request, @Res() response: Response, @Next() next: NextFunction): void {
    if (/^\/assets\/[\w-][\w.-]*$/.test(request.path)) serveFile(request, response, next);
    else next();
  }

  @Get('{*page}')
  @Access('public')
  async page(@Req() request: Request, @Res() response: Response, @Next() next: NextFunction) {
    if (NOT_A_PAGE.test(request.path)) return next();
    const template = await readFile(join(WEB_DIR, 'index.html'), 'utf8').catch(() => {
      throw new ServiceUnavailableException('The console is not built. Run `npm run build`.');
    });
    const basePath = basePathOf(this.runtime.settings.publicUrl).replaceAll('&', '&amp;');
    const html = template
      .replace(/<base href="\/" ?\/?>/, () => `<base href="${basePath}/" />`)
      .replaceAll('__CSP_NONCE__', styleNonceOf(response));
    response.type('html').send(html);
  }
}
