import { Controller, Get, Param, Res } from '@nestjs/common';
import type { Response } from 'express';
import { Access } from '../auth/access.js';
import { basePathOf } from '../common/base-path.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';

/** Atlantis's pages lead to the console's. They look nothing up, and so tell nothing. */
@Controller()
export class PagesController {
  private readonly basePath: string;

  constructor(@InjectRuntime() runtime: Runtime) {
    this.basePath = basePathOf(runtime.settings.publicUrl);
  }

  @Get('lock')
  @Access('public')
  lock(@Res() response: Response): void {
    response.redirect(`${this.basePath}/locks`);
  }

  @Get('jobs/:id')
  @Access('public')
  job(@Param('id') id: string, @Res() response: Response): void {
    response.redirect(`${this.basePath}/runs/${encodeURIComponent(id)}`);
  }
}
