import { messageOf, UserError } from '#core/errors';
import { fetchDocument } from './http.js';

const ARMOURED_KEYS = /-----BEGIN PGP PUBLIC KEY BLOCK-----.*?-----END PGP PUBLIC KEY BLOCK-----/gs;

export interface SignedChecksums {
  url: string;
  /** Any one of them will do. */
  signatureUrls: string[];
  /** One or more armoured blocks. */
  keys: string;
}

async function verify(data: Buffer, detached: Buffer, keys: string): Promise<void> {
  // It is large, and most processes never need it.
  const pgp = await import('openpgp');
  const rings = (keys.match(ARMOURED_KEYS) ?? []).map((armoredKeys) =>
    pgp.readKeys({ armoredKeys }),
  );
  const text = detached.toString('latin1');
  await pgp.verify({
    message: await pgp.createMessage({ binary: data }),
    signature: await (text.startsWith('-----BEGIN')
      ? pgp.readSignature({ armoredSignature: text })
      : pgp.readSignature({ binarySignature: detached })),
    verificationKeys: (await Promise.all(rings)).flat(),
    expectSigned: true,
    format: 'binary',
    // Renewing a key replaces its self-signature, which is then younger than the releases it signed.
    config: { allowInsecureVerificationWithReformattedKeys: true },
    date: null,
  });
}

/** The checksum of `fileName`, from a list whose signature is good. */
export async function fetchSignedChecksum(
  list: SignedChecksums,
  fileName: string,
): Promise<string> {
  const data = await fetchDocument(list.url);
  const faults: unknown[] = [];
  for (const url of list.signatureUrls) {
    try {
      await verify(data, await fetchDocument(url), list.keys).catch((error: unknown) => {
        throw new UserError(`${list.url} is not signed by a trusted key (${messageOf(error)}).`);
      });
      break;
    } catch (error) {
      if (faults.push(error) === list.signatureUrls.length) throw faults[0];
    }
  }
  const lines = data.toString().split('\n');
  const [checksum] =
    lines.map((line) => line.trim().split(/\s+\*?/)).find(([, name]) => name === fileName) ?? [];
  if (checksum === undefined) throw new UserError(`${list.url} does not list ${fileName}.`);
  return checksum.toLowerCase();
}
