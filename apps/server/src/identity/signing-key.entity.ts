import { Entity } from 'typeorm';
import { BigIntegerColumn, JsonColumn, TextColumn } from '../database/columns.js';

/** A key of the identity issuer. It is published for as long as its row exists. */
@Entity('signing_keys')
export class SigningKey {
  @TextColumn({ primary: true }) id!: string;
  @JsonColumn() publicKey!: { n: string; e: string };
  /** PKCS #8, sealed under a key of the vault, in base64. */
  @TextColumn() sealedPrivateKey!: string;
  @BigIntegerColumn() signsFrom!: number;
  /** When the last token that it signed expires. */
  @BigIntegerColumn() neededUntil!: number;
}
