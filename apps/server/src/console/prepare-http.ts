import type { NestExpressApplication } from '@nestjs/platform-express';
import { basePathOf } from '../common/base-path.js';
import type { Runtime } from '../common/runtime.js';
import { metricsPath } from '../metrics/metrics-path.js';
import { requestLog } from './request-log.js';
import { stripBasePath } from './strip-base-path.js';
import { securityHeaders } from './security-headers.js';

/** What comes before routing, for every request. */
export function prepareHttp(app: NestExpressApplication, { settings, logger }: Runtime): void {
  app.disable('x-powered-by');
  app.set('trust proxy', settings.signIn.trustedProxies);
  app.use(stripBasePath(basePathOf(settings.publicUrl)));
  app.use(metricsPath(settings.repoConfig.metricsPath));
  app.use(requestLog(logger));
  app.use(securityHeaders(settings.publicUrl));
}
