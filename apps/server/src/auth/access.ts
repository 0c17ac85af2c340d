import { Reflector } from '@nestjs/core';
import type { Permission } from '#api/endpoint';

/** Who may call a route. `self-checked`: the route verifies a signature or token of its own. */
export const Access = Reflector.createDecorator<Permission | 'self-checked'>();
