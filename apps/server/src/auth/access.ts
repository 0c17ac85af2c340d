import { Reflector } from '@nestjs/core';

/** Who may call a route. `self-checked`: the route verifies a signature or token of its own. */
export const Access = Reflector.createDecorator<'public' | 'api-secret' | 'self-checked'>();
