import type {
  Configuration,
  TokenEndpointResponse,
  TokenEndpointResponseHelpers,
} from 'openid-client';
import type { Grant } from '../auth/oauth-client.js';
import type { Identity } from '../auth/rights.js';

export type Tokens = TokenEndpointResponse & TokenEndpointResponseHelpers;

/** Somewhere that people are sent to sign in. */
export interface Provider {
  /** Its path is `auth/{id}`. */
  id: string;
  label: string;
  scopes: string[];
  client(): Promise<Configuration>;
  identify(tokens: Tokens): Promise<{ identity: Identity; grant: Grant | null }>;
}
