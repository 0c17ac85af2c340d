import { Module } from '@nestjs/common';
import { VaultModule } from '../vault/vault.module.js';
import { DiscoveryController } from './discovery.controller.js';
import { IdentityIssuer } from './identity-issuer.js';
import { SigningKeys } from './signing-keys.js';

@Module({
  imports: [VaultModule],
  controllers: [DiscoveryController],
  providers: [IdentityIssuer, SigningKeys],
  exports: [IdentityIssuer, SigningKeys],
})
export class IdentityModule {}
