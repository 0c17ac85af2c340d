// A thread of its own, so that the forge stand-in's work is not counted as the server's.
import { createHmac } from 'node:crypto';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';

const { url, secret, samples, perSecond, seconds } = workerData;

/** Each has a connection of its own, as a forge's do. */
function send({ headers, payload }, sequence) {
  const body = JSON.stringify({ ...payload, sequence });
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  const length = Buffer.byteLength(body);
  const signed = { ...headers, 'content-length': length, 'x-hub-signature-256': signature };
  return new Promise((resolve) => {
    request(url, { method: 'POST', headers: signed, agent: false }, (reply) =>
      reply.resume().on('end', () => resolve(reply.statusCode)),
    )
      .on('error', ({ code }) => resolve(code))
      .end(body);
  });
}

const started = performance.now();
const answers = [];
for (let index = 0; index < perSecond * seconds; index++) {
  // Timed from when it was due, so that a server which falls behind cannot slow the sender.
  const due = started + (index * 1000) / perSecond;
  await sleep(due - performance.now());
  const reply = send(samples[index % samples.length], index);
  answers.push(reply.then((status) => ({ status, ms: performance.now() - due })));
}
parentPort.postMessage(await Promise.all(answers), []);
