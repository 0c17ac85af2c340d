import { BadRequestException, PayloadTooLargeException } from '@nestjs/common';
import type { Request, Response } from 'express';

/** Express's own parsers read an oversized body to its end before they refuse it. */
export function readBody(request: Request, response: Response, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () => {
      request.removeAllListeners('data');
      response.setHeader('Connection', 'close');
      reject(new PayloadTooLargeException(`The body is over the limit of ${limit} bytes.`));
    };
    if (Number(request.headers['content-length']) > limit) {
      refuse();
      return;
    }
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) refuse();
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new BadRequestException('The body was cut off.')));
  });
}
