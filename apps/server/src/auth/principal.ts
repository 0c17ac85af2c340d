import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Request } from 'express';
import type { Role } from '#api/account';
import type { Permission } from '#api/endpoint';

/** Whoever is behind a request. */
export interface Principal {
  /** As the audit log names them. */
  name: string;
  via: 'forge' | 'oidc' | 'shared-login' | 'token' | 'api-secret';
  roles: readonly Role[];
  permissions: readonly Exclude<Permission, 'public'>[];
  /** Who they are on a repository's forge. Nobody acts on a pull without being someone there. */
  forgeUser(repoId: string): string | null;
  /** `fresh` asks the forge again, as an action must. Throws `UnavailableError` if it cannot tell. */
  accessTo(repoId: string, options?: { fresh: boolean }): Promise<'none' | 'read' | 'write'>;
}

const principals = new WeakMap<Request, Principal>();

export function setPrincipal(request: Request, principal: Principal): void {
  principals.set(request, principal);
}

export function principalOf(request: Request): Principal | null {
  return principals.get(request) ?? null;
}

/** Never null on a route that needs a permission. */
export const Caller = createParamDecorator((_: unknown, context: ExecutionContext) =>
  principalOf(context.switchToHttp().getRequest<Request>()),
);
