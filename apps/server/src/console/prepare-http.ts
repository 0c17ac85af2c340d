import type { NestExpressApplication } from '@nestjs/platform-express';
import type { ServerSettings } from '#config/settings';
import { basePathOf } from '../common/base-path.js';
import { stripBasePath } from './strip-base-path.js';
import { securityHeaders } from './security-headers.js';

/** What comes before routing, for every request. */
export function prepareHttp(app: NestExpressApplication, settings: ServerSettings): void {
  app.disable('x-powered-by');
  app.set('trust proxy', settings.signIn.trustedProxies);
  app.use(stripBasePath(basePathOf(settings.publicUrl)));
  app.use(securityHeaders(settings.publicUrl));
}
