import { Module } from '@nestjs/common';
import { Freeze } from './freeze.js';

@Module({ providers: [Freeze], exports: [Freeze] })
export class FreezeModule {}
