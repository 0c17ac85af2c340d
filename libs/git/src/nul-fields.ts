import { isUtf8 } from 'node:buffer';

/** The fields of git's `-z` output. */
export function nulFields(output: Buffer): string[] {
  const fields: string[] = [];
  for (let start = 0, end; (end = output.indexOf(0, start)) !== -1; start = end + 1) {
    fields.push(decode(output.subarray(start, end)));
  }
  return fields;
}

/**
 * A name that is not UTF-8 gets lone surrogates for its high bytes. With the usual replacement
 * character two files could share a name, and one would hide the other.
 */
function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte)).join(
    '',
  );
}
