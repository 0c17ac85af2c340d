import { Module } from '@nestjs/common';
import { RunTokens } from './run-tokens.js';

@Module({ providers: [RunTokens], exports: [RunTokens] })
export class RunTokensModule {}
