import { Entity } from 'typeorm';
import { TextColumn } from '../database/columns.js';

/** A repository that has sent a webhook, and so is watched for lost ones. */
@Entity('repositories')
export class KnownRepository {
  @TextColumn({ primary: true }) id!: string;
}
