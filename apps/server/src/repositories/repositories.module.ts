import { Module } from '@nestjs/common';
import { Repositories } from './repositories.js';
import { Visibility } from './visibility.js';

@Module({ providers: [Repositories, Visibility], exports: [Repositories, Visibility] })
export class RepositoriesModule {}
