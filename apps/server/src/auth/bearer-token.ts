import type { Request } from 'express';

export function bearerTokenOf(request: Request): string | undefined {
  return /^Bearer +(.+)$/i.exec(request.header('authorization') ?? '')?.[1];
}
