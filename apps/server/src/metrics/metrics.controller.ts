import {
  Controller,
  Get,
  Req,
  Res,
  ServiceUnavailableException,
  UnauthorizedException,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { prometheusContentType } from 'prom-client';
import { Access } from '../auth/access.js';
import { bearerTokenOf } from '../auth/bearer-token.js';
import { isSameSecret } from '../auth/same-secret.js';
import { Throttle } from '../auth/throttle.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { Scraper } from './scraper.js';

/** Only for the metrics or API secret, which can be checked while the database is down. */
@Controller()
export class MetricsController {
  constructor(
    private readonly scraper: Scraper,
    private readonly throttle: Throttle,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Get('metrics')
  @Access('self-checked')
  async read(@Req() request: Request, @Res() response: Response): Promise<void> {
    await this.admit(request);
    const text = await this.scraper.scrape();
    response.setHeader('Content-Type', prometheusContentType).end(text);
  }

  private async admit(request: Request): Promise<void> {
    const { apiSecret, http } = this.runtime.settings;
    const secrets = [http.metricsSecret, apiSecret].filter((secret) => secret !== null);
    if (secrets.length === 0)
      throw new ServiceUnavailableException(
        '/metrics is off. Start the server with --metrics-secret or --api-secret.',
      );
    const given = request.header('x-atlantis-token') ?? bearerTokenOf(request);
    const isRight =
      given !== undefined &&
      (await this.throttle.guess(
        request,
        'api-secret',
        secrets.some((secret) => isSameSecret(given, secret)),
      ));
    if (isRight) return;
    throw new UnauthorizedException(
      'Send the value of --metrics-secret or --api-secret as Authorization: Bearer, or as X-Atlantis-Token.',
    );
  }
}
