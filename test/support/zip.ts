import { gzipSync } from 'node:zlib';

/** A zip archive of deflated files. */
export function zipOf(files: Record<string, string>): Buffer {
  const bodies: Buffer[] = [];
  const index: Buffer[] = [];
  for (const [path, content] of Object.entries(files)) {
    // Between its header and its trailer gzip has deflated data, and the trailer has the checksum.
    const gzip = gzipSync(content);
    const [name, data] = [Buffer.from(path), gzip.subarray(10, -8)];
    const shared = Buffer.alloc(26);
    shared.writeUInt16LE(20, 0);
    shared.writeUInt16LE(8, 4);
    gzip.copy(shared, 10, gzip.length - 8, gzip.length - 4);
    shared.writeUInt32LE(data.length, 14);
    shared.writeUInt32LE(Buffer.byteLength(content), 18);
    shared.writeUInt16LE(name.length, 22);
    const location = Buffer.alloc(14);
    location.writeUInt32LE(Buffer.concat(bodies).length, 10);
    index.push(Buffer.concat([Buffer.from('PK\x01\x02\x14\x00'), shared, location, name]));
    bodies.push(Buffer.concat([Buffer.from('PK\x03\x04'), shared, name, data]));
  }
  const end = Buffer.alloc(22);
  end.write('PK\x05\x06');
  end.writeUInt16LE(index.length, 8);
  end.writeUInt16LE(index.length, 10);
  end.writeUInt32LE(Buffer.concat(index).length, 12);
  end.writeUInt32LE(Buffer.concat(bodies).length, 16);
  return Buffer.concat([...bodies, ...index, end]);
}
