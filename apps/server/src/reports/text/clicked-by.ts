import { isApiSecret } from '../../auth/api-origin.js';
import { code } from './markdown.js';

/** Who gave a command other than by comment, and where. */
export function clickedBy(actor: string): string {
  return isApiSecret(actor) ? 'a caller of the API' : `${code(actor)} in the console`;
}
