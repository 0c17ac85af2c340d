import { Module } from '@nestjs/common';
import { AuthModule } from '../auth/auth.module.js';
import { Providers } from './providers.js';
import { SessionController } from './session.controller.js';
import { SignInController } from './sign-in.controller.js';
import { SignIns } from './sign-ins.js';
import { TokensController } from './tokens.controller.js';

@Module({
  imports: [AuthModule],
  controllers: [SessionController, SignInController, TokensController],
  providers: [Providers, SignIns],
})
export class SignInModule {}
