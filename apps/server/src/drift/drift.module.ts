import { Module } from '@nestjs/common';
import { RepositoriesModule } from '../repositories/repositories.module.js';
import { DriftController } from './drift.controller.js';

@Module({
  imports: [RepositoriesModule],
  controllers: [DriftController],
})
export class DriftModule {}
