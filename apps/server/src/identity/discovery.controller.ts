import { Controller, Get, NotFoundException } from '@nestjs/common';
import { Access } from '../auth/access.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { ALGORITHM, SigningKeys } from './signing-keys.js';

const KEYS_PATH = '.well-known/jwks.json';

/** What a cloud reads to verify a run's token. */
@Controller()
export class DiscoveryController {
  constructor(
    private readonly keys: SigningKeys,
    @InjectRuntime() private readonly runtime: Runtime,
  ) {}

  @Get('.well-known/openid-configuration')
  @Access('public')
  describe() {
    const issuer = this.issuer();
    return {
      issuer,
      jwks_uri: `${issuer}/${KEYS_PATH}`,
      response_types_supported: ['id_token'],
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: [ALGORITHM],
      scopes_supported: ['openid'],
      claims_supported: [
        'iss sub aud jti iat nbf exp repository dir workspace phase pull commit head_commit',
        'base_branch actor run_id plan_id plan_digest approvers',
      ].flatMap((names) => names.split(' ')),
    };
  }

  @Get(KEYS_PATH)
  @Access('public')
  async listKeys() {
    this.issuer();
    return { keys: await this.keys.publish() };
  }

  /** Never from the request's Host, which the caller chooses. */
  private issuer(): string {
    const { identityIssuer } = this.runtime.settings;
    if (identityIssuer !== null) return identityIssuer;
    throw new NotFoundException(
      'This server issues no identities. Start it with --atlantis-url or --identity-issuer.',
    );
  }
}
