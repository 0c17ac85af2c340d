import { sha256 } from '#core/digest';
import type { CommitStatus } from '../forge.js';

const CONTEXT_LIMIT = 255;
const HASH_LENGTH = 12;

export function statusBody(status: CommitStatus, descriptionLimit: number) {
  return {
    state: status.state,
    context: shortenContext(status.context),
    description: shorten(status.description, descriptionLimit, '...'),
    target_url: status.targetUrl,
  };
}

/** The same as Atlantis's, so that a required context keeps its name. */
function shortenContext(context: string): string {
  return shorten(context, CONTEXT_LIMIT, `-${sha256(context).slice(0, HASH_LENGTH)}`);
}

function shorten(text: string, limit: number, ending: string): string {
  const characters = Array.from(text);
  if (characters.length <= limit) return text;
  return characters.slice(0, limit - ending.length).join('') + ending;
}
