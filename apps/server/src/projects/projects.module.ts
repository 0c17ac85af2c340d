import { Module } from '@nestjs/common';
import { ProjectRecords } from './project-records.js';

@Module({ providers: [ProjectRecords], exports: [ProjectRecords] })
export class ProjectsModule {}
