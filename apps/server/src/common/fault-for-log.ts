import { messageOf } from '#core/errors';
import { ForgeRefusedError } from '#forge/forge';

const DOCTOR = "`planlock doctor` checks the repository's name and the bot's rights.";

/** A forge answers 403 or 404 to a wrong set-up, in words that name no remedy. */
export function faultForLog(error: unknown): string {
  const maySetUpBeWrong = error instanceof ForgeRefusedError && [403, 404].includes(error.status);
  return maySetUpBeWrong ? `${error.message} (${DOCTOR})` : messageOf(error);
}
