import { Module } from '@nestjs/common';
import { DriftFixesModule } from '../drift-fixes/drift-fixes.module.js';
import { Repositories } from './repositories.js';
import { Visibility } from './visibility.js';

@Module({
  imports: [DriftFixesModule],
  providers: [Repositories, Visibility],
  exports: [Repositories, Visibility],
})
export class RepositoriesModule {}
