import {
  BadRequestException,
  Controller,
  ForbiddenException,
  Get,
  HttpCode,
  HttpStatus,
  NotFoundException,
  Param,
  Post,
  Req,
  Res,
  UnauthorizedException,
  UseFilters,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { z } from 'zod';
import { Access } from '../auth/access.js';
import { isFromOtherSite } from '../auth/forgery.js';
import { readJson } from '../auth/route.js';
import { SessionCookies } from '../auth/session-cookies.js';
import { Throttle } from '../auth/throttle.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { runCodeFlow } from './code-flow.js';
import { FailurePageFilter } from './failure-page.filter.js';
import { nextUrl } from './next-url.js';
import { Providers } from './providers.js';
import { SignIns } from './sign-ins.js';

const credentials = z.object({ username: z.string(), password: z.string() });

@Controller('auth')
export class SignInController {
  constructor(
    private readonly providers: Providers,
    private readonly signIns: SignIns,
    private readonly cookies: SessionCookies,
    private readonly throttle: Throttle,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Post('password')
  @Access('public')
  @HttpCode(HttpStatus.OK)
  async password(@Req() request: Request, @Res({ passthrough: true }) response: Response) {
    const { publicUrl, signIn } = this.runtime.settings;
    if (!signIn.sharedLogin) throw new NotFoundException('This way to sign in is not set up.');
    if (isFromOtherSite(request.headers, publicUrl)) {
      throw new ForbiddenException('This request comes from another site.');
    }
    const given = credentials.safeParse(await readJson(request, response)).data;
    if (!given) throw new BadRequestException('Send a username and a password.');
    await this.cookies.load(request, response);
    await this.signIns.withPassword(request, given.username, given.password);
    return {};
  }

  @Get(':id')
  @Access('public')
  @UseFilters(FailurePageFilter)
  async leave(@Param('id') id: string, @Req() request: Request, @Res() response: Response) {
    const { provider, publicUrl } = await this.prepare(id, request, response);
    request.session.next = nextUrl(request.query['next'], publicUrl);
    await runCodeFlow(provider, { publicUrl }, request, response);
  }

  @Get(':id/callback')
  @Access('public')
  @UseFilters(FailurePageFilter)
  async comeBack(@Param('id') id: string, @Req() request: Request, @Res() response: Response) {
    const { provider, publicUrl } = await this.prepare(id, request, response);
    const { next } = request.session;
    const answer = new URL(request.url, publicUrl).search;
    const tokens = next && (await runCodeFlow(provider, { publicUrl, answer }, request, response));
    if (response.headersSent) return;
    if (!next || !tokens) {
      throw new UnauthorizedException(
        'The sign-in was declined, took too long, or began in another browser. Start again.',
      );
    }
    const { identity, grant } = await provider.identify(tokens);
    await this.signIns.asPerson(request, identity, grant);
    response.redirect(next);
  }

  private async prepare(id: string, request: Request, response: Response) {
    const provider = this.providers.require(id);
    const { publicUrl } = this.runtime.settings;
    if (publicUrl === null) throw new Error('A provider needs --atlantis-url.');
    await this.throttle.redirect(request);
    await this.cookies.load(request, response);
    return { provider, publicUrl };
  }
}
