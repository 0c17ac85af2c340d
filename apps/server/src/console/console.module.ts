import { Module } from '@nestjs/common';
import { ConsoleController } from './console.controller.js';
import { OpenApiController } from './openapi.controller.js';

@Module({ controllers: [OpenApiController, ConsoleController] })
export class ConsoleModule {}
