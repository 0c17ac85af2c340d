import { Injectable, NotFoundException } from '@nestjs/common';
import { ForgeAccess } from '../auth/forge-access.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';
import { forgeProvider } from './forge-provider.js';
import { oidcProvider } from './oidc-provider.js';
import type { Provider } from './provider.js';

@Injectable()
export class Providers {
  readonly all: Provider[];

  constructor({ forges }: ForgeAccess, @InjectRuntime() runtime: Runtime) {
    const { forgeClients, oidc } = runtime.settings.signIn;
    this.all = [
      ...forges.flatMap((forge) => {
        const client = forgeClients[forge.host];
        return client ? forgeProvider(forge, client) : [];
      }),
      ...(oidc ? [oidcProvider(oidc)] : []),
    ];
  }

  require(id: string): Provider {
    const provider = this.all.find((candidate) => candidate.id === id);
    if (!provider) throw new NotFoundException('This way to sign in is not set up.');
    return provider;
  }
}
