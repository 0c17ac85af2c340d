import { Controller, Get, ServiceUnavailableException } from '@nestjs/common';
import { Access } from '../auth/access.js';
import { Database } from '../database/database.js';

@Controller()
export class HealthController {
  constructor(private readonly database: Database) {}

  @Get('healthz')
  @Access('public')
  alive() {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Access('public')
  async ready() {
    try {
      await this.database.transaction((tx) => tx.query('SELECT id FROM installation'));
    } catch {
      throw new ServiceUnavailableException({ status: 'error', error: 'The database is down.' });
    }
    return { status: 'ok' };
  }
}
