import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Sends a received request on, byte for byte, and reads the whole reply. */
export async function forward(
  url: string,
  method: string,
  received: IncomingHttpHeaders,
  body: Buffer,
) {
  const outgoing = request(url, {
    method,
    headers: { ...withoutHopHeaders(received), 'content-length': body.length },
    agent: false,
  });
  outgoing.end(body);
  const [reply] = (await once(outgoing, 'response')) as [IncomingMessage];
  // A server that answers early, as with 413, may then reset the connection.
  outgoing.on('error', () => {});
  return {
    status: reply.statusCode ?? 0,
    headers: withoutHopHeaders(reply.headers),
    body: await buffer(reply),
  };
}

function withoutHopHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const hop = ['host', 'connection', 'keep-alive', 'transfer-encoding', 'expect'];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hop.includes(name)));
}
