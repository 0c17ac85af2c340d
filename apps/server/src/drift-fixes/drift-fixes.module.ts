import { Module } from '@nestjs/common';
import { DriftFixes } from './drift-fixes.js';

@Module({ providers: [DriftFixes], exports: [DriftFixes] })
export class DriftFixesModule {}
