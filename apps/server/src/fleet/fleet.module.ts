import { Global, Module } from '@nestjs/common';
import { Fleet } from './fleet.js';

@Global()
@Module({ providers: [Fleet], exports: [Fleet] })
export class FleetModule {}
