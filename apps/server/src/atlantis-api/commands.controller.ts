import {
  Controller,
  ForbiddenException,
  HttpStatus,
  Post,
  Req,
  Res,
  UseFilters,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { Access } from '../auth/access.js';
import { Callers } from '../auth/callers.js';
import { readJson } from '../auth/route.js';
import { whyLeftOut } from '../common/left-out-command.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { ApiCommands } from './api-commands.js';
import { parseApiRequest } from './api-request.js';
import { AtlantisErrorFilter } from './atlantis-error.filter.js';
import { PullFinder } from './pull-finder.js';

@Controller('api')
@UseFilters(AtlantisErrorFilter)
export class CommandsController {
  constructor(
    private readonly callers: Callers,
    private readonly pulls: PullFinder,
    private readonly commands: ApiCommands,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Post('plan')
  @Access('self-checked')
  plan(@Req() request: Request, @Res() response: Response): Promise<void> {
    return this.run('plan', request, response);
  }

  @Post('apply')
  @Access('self-checked')
  apply(@Req() request: Request, @Res() response: Response): Promise<void> {
    return this.run('apply', request, response);
  }

  private async run(name: 'plan' | 'apply', request: Request, response: Response): Promise<void> {
    const left = new AbortController();
    response.once('close', () => left.abort());
    await this.callers.requireApiSecret(request);
    const leftOut = whyLeftOut(this.runtime.settings, name);
    if (leftOut) throw new ForbiddenException(leftOut);
    const asked = parseApiRequest(await readJson(request, response));
    const pull = await this.pulls.find(name, asked);
    const results = await this.commands[name](pull, asked, left.signal);
    const failed = results.some(({ Failure }) => Failure !== '');
    response
      .status(failed ? HttpStatus.INTERNAL_SERVER_ERROR : HttpStatus.OK)
      .json({ Error: null, Failure: '', ProjectResults: results, PlansDeleted: false });
  }
}
