import { Controller, HttpStatus, Post, Req, Res } from '@nestjs/common';
import type { Request, Response } from 'express';
import { Access } from '../auth/access.js';
import { readBody } from '../common/read-body.js';
import { WebhookReceiver, type Receipt } from './webhook-receiver.js';

const BODY_LIMIT = 10 * 1024 * 1024;

const STATUSES: Record<Receipt['outcome'], HttpStatus> = {
  accepted: HttpStatus.OK,
  ignored: HttpStatus.OK,
  invalid: HttpStatus.BAD_REQUEST,
  forbidden: HttpStatus.FORBIDDEN,
};

@Controller('events')
export class WebhooksController {
  constructor(private readonly receiver: WebhookReceiver) {}

  @Post()
  @Access('self-checked')
  async receive(@Req() request: Request, @Res() response: Response): Promise<void> {
    const body = await readBody(request, response, BODY_LIMIT);
    const { outcome, message } = await this.receiver.receive({ headers: request.headers, body });
    response.status(STATUSES[outcome]).type('text').send(`${message}\n`);
  }
}
