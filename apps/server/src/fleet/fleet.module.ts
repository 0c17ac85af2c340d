import { Global, Module } from '@nestjs/common';
import { EngineResolver } from './engine-resolver.js';
import { Fleet } from './fleet.js';

@Global()
@Module({ providers: [Fleet, EngineResolver], exports: [Fleet, EngineResolver] })
export class FleetModule {}
