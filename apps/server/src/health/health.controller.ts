import {
  BadRequestException,
  Controller,
  Get,
  Query,
  ServiceUnavailableException,
} from '@nestjs/common';
import { Access } from '../auth/access.js';
import { CHECKS, Readiness, type Check } from './readiness.js';

@Controller()
export class HealthController {
  constructor(private readonly readiness: Readiness) {}

  @Get('healthz')
  @Access('public')
  alive() {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Access('public')
  async ready(@Query('exclude') exclude: string | string[] = []) {
    const checks = checksWithout([exclude].flat().flatMap((list) => list.split(',')));
    const failed = this.readiness.isStopping
      ? ['stopping']
      : await this.readiness.findFailing(checks);
    if (failed.length === 0) return { status: 'ok' };
    const error = failed
      .map((name) => (name === 'stopping' ? 'The server is stopping.' : `The ${name} is down.`))
      .join(' ');
    throw new ServiceUnavailableException({ status: 'error', error, failed });
  }
}

function checksWithout(excluded: string[]): Check[] {
  if (excluded.some((name) => name !== '' && !CHECKS.some((check) => check === name))) {
    throw new BadRequestException(`exclude: Give any of ${CHECKS.join(', ')}, with commas.`);
  }
  return CHECKS.filter((check) => !excluded.includes(check));
}
