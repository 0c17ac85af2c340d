import { z } from 'zod';
import { byId, pageOf, paging, storable, time } from './common.js';
import type { Endpoint } from './endpoint.js';

export const ROLES = ['viewer', 'approver', 'admin', 'auditor'] as const;
export type Role = (typeof ROLES)[number];

/** A token can do what both its scopes and its owner allow. */
export const SCOPES = ['read', 'act', 'admin', 'audit'] as const;

const token = z
  .object({
    id: z.string(),
    name: z.string(),
    scopes: z.array(z.enum(SCOPES)),
    createdAt: time,
    expiresAt: time,
    lastUsedAt: time.nullable(),
  })
  .meta({ id: 'Token' });

const session = z
  .object({
    user: z
      .object({
        name: z.string(),
        via: z.enum(['forge', 'oidc', 'shared-login', 'token', 'api-secret']),
        roles: z.array(z.enum(ROLES)),
        permissions: z.array(z.enum([...SCOPES, 'account'])),
      })
      .nullable(),
    csrfToken: z.string().nullable().describe('send it as X-CSRF-Token with every change'),
    signInMethods: z
      .array(
        z.object({
          kind: z.enum(['redirect', 'password']),
          label: z.string(),
          path: z
            .string()
            .describe(
              'relative to the console: go there with `?next=`, or POST JSON `username` and `password`',
            ),
        }),
      )
      .describe('empty if no sign-in is configured'),
  })
  .meta({ id: 'Session' });

export const accountEndpoints = {
  getSession: {
    method: 'get',
    path: 'session',
    summary: 'Read who is signed in, and how to sign in',
    permission: 'public',
    response: session,
  },
  endSession: {
    method: 'delete',
    path: 'session',
    summary: 'Sign out',
    permission: 'public',
    response: z.object({}),
  },
  listTokens: {
    method: 'get',
    path: 'tokens',
    summary: "List the caller's personal API tokens",
    permission: 'account',
    query: z.object(paging),
    response: pageOf(token),
  },
  createToken: {
    method: 'post',
    path: 'tokens',
    summary: 'Make a token, whose secret is shown only now; send it as `Authorization: Bearer`',
    permission: 'account',
    body: z.object({
      name: storable.trim().min(1).max(100),
      scopes: z.array(z.enum(SCOPES)).min(1),
      expiresInDays: z.int().min(1).max(365),
    }),
    response: token.extend({ secret: z.string() }),
  },
  revokeToken: {
    method: 'delete',
    path: 'tokens/:id',
    summary: 'Revoke a token',
    permission: 'account',
    params: byId,
    response: z.object({}),
  },
} as const satisfies Record<string, Endpoint>;
