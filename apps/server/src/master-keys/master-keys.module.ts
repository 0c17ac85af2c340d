import { Module } from '@nestjs/common';
import { IdentityModule } from '../identity/identity.module.js';
import { KeyRotation } from './key-rotation.js';
import { KeyWatch } from './key-watch.js';

@Module({ imports: [IdentityModule], providers: [KeyRotation, KeyWatch], exports: [KeyWatch] })
export class MasterKeysModule {}
