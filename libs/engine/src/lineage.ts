import { text } from 'node:stream/consumers';
import yauzl from 'yauzl';
import { memberOf, parseJson } from '#core/json';

const MAX_STATE_BYTES = 256 * 1024 * 1024;

/** Null for a state that has never been written. */
export function lineageOf(state: unknown): string | null {
  const lineage = memberOf(state, 'lineage');
  const written = memberOf(state, 'serial') !== 0 || memberOf(memberOf(state, 'resources'), 0);
  return written && typeof lineage === 'string' && /^[\w.-]{1,128}$/.test(lineage) ? lineage : null;
}

/** The state that a plan was made from. Undefined if the plan is encrypted, and so not a zip. */
export function readStateOfPlan(planFile: Buffer): Promise<unknown> {
  return new Promise((resolve, reject) => {
    yauzl.fromBuffer(planFile, { lazyEntries: true }, (notZip, zip) => {
      if (notZip) return resolve(undefined);
      zip.on('error', reject).on('end', () => resolve(undefined));
      zip.on('entry', (entry: yauzl.Entry) => {
        if (entry.fileName !== 'tfstate' || entry.uncompressedSize > MAX_STATE_BYTES) {
          return zip.readEntry();
        }
        zip.openReadStream(entry, (error, stream) =>
          error ? reject(error) : resolve(text(stream).then(parseJson)),
        );
      });
      zip.readEntry();
    });
  });
}
