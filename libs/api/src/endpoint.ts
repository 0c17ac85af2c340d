import type { z } from 'zod';

/**
 * What a caller needs. Whether they may see or change one repository is checked on top of it.
 * `read`: any role, the shared login or `--api-secret`. `act`: an approver who is a forge user.
 * `account`: a person's own browser session. `audit`: an auditor or `--api-secret`.
 */
export type Permission = 'public' | 'read' | 'act' | 'admin' | 'audit' | 'account';

/** One route of `/api/v1`. Routing, validation, OpenAPI and the console's types all follow from it. */
export interface Endpoint {
  method: 'get' | 'post' | 'put' | 'delete';
  /** Below `/api/v1`, with `:name` for parameters. */
  path: string;
  summary: string;
  permission: Permission;
  params?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodObject;
  /** The media type of a body that is a file, which the route reads itself. */
  upload?: string;
  /** A schema for JSON, or the media types of anything else. */
  response: z.ZodType | readonly string[];
}

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : unknown;

/** Path parameters, query and body, validated and merged. */
export type InputOf<E extends Endpoint> = Parsed<E['params']> &
  Parsed<E['query']> &
  Parsed<E['body']>;

export type OutputOf<E extends Endpoint> = Parsed<E['response']>;
