import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { listenForTest } from '../support/loopback.js';

const like = (pattern) =>
  new RegExp(
    `^${pattern
      .replace(/[^\w*?]/g, '\\$&')
      .replaceAll('*', '.*')
      .replaceAll('?', '.')}$`,
    's',
  );

const OPERATORS = {
  StringEquals: (wanted, value) => wanted === value,
  StringLike: (wanted, value) => like(wanted).test(value),
};

function trusts(policy, provider, claims) {
  const host = claims.iss.replace('https://', '');
  const context = { [`${host}:sub`]: claims.sub, [`${host}:aud`]: claims.aud };
  return policy.Statement.some(
    ({ Effect, Action, Principal, Condition = {} }) =>
      Effect === 'Allow' &&
      Action === 'sts:AssumeRoleWithWebIdentity' &&
      Principal.Federated === provider.arn &&
      Object.entries(Condition).every(([operator, tests]) =>
        Object.entries(tests).every(([key, wanted]) => OPERATORS[operator](wanted, context[key])),
      ),
  );
}

function permits({ Statement }, action, resource) {
  return Statement.some(
    ({ Action, Resource }) => Action.includes(action) && like(Resource).test(resource),
  );
}

/** The IAM action and resource of a call to SQS or to S3. */
function nameCall({ method, url, headers }) {
  const target = headers['x-amz-target'];
  if (target) return [target.replace('AmazonSQS.', 'sqs:'), 'a queue'];
  const path = decodeURIComponent(url.split('?')[0]).replace(/^\/|\/$/g, '');
  const verb = { GET: 'Get', HEAD: 'Get', PUT: 'Put', DELETE: 'Delete' }[method];
  const onBucket = verb === 'Get' ? 'ListBucket' : `${method}Bucket`;
  return [`s3:${path.includes('/') ? `${verb}Object` : onBucket}`, `arn:aws:s3:::${path}`];
}

/**
 * Checks what moto does not: a web identity against the issuer's keys and a role's trust policy,
 * and each call against the policy of the role that signed it. `account` is asked for at each call.
 */
export async function startAwsFront(motoUrl: string, account: () => any) {
  const logins: { role: string; sub?: string; allowed: boolean }[] = [];
  const calls: { role?: string; action: string; resource: string; allowed: boolean }[] = [];
  const roleOfKey = new Map();

  async function mayLogIn(role, token) {
    const { provider, jwksUrl } = account();
    const claims = await jwtVerify(token, createRemoteJWKSet(new URL(jwksUrl)), {
      algorithms: ['RS256'],
      issuer: `https://${provider.url.replace('https://', '')}`,
      audience: provider.client_id_list,
    }).then(
      ({ payload }) => payload,
      () => null,
    );
    const allowed = claims !== null && trusts(role.trust, provider, claims);
    logins.push({ role: role.name, sub: claims?.sub, allowed });
    return allowed;
  }

  function mayCall(request, form) {
    const role = roleOfKey.get(/Credential=(\w+)/.exec(request.headers.authorization ?? '')?.[1]);
    if (role && form.get('Action') === 'GetCallerIdentity') return true;
    const [action, resource] = nameCall(request);
    const allowed = role !== undefined && permits(role.policy, action, resource);
    calls.push({ role: role?.name, action, resource, allowed });
    return allowed;
  }

  async function answer(request, response) {
    const body = await buffer(request);
    const form = new URLSearchParams(body.toString());
    const isLogin = form.get('Action') === 'AssumeRoleWithWebIdentity';
    const role = isLogin && account().roles.find(({ arn }) => arn === form.get('RoleArn'));
    if (!(role ? await mayLogIn(role, form.get('WebIdentityToken')) : mayCall(request, form))) {
      const error = '<Error><Code>AccessDenied</Code><Message>Not authorized</Message></Error>';
      return response.writeHead(403).end(`<ErrorResponse>${error}</ErrorResponse>`);
    }
    const { host: _host, connection: _c, expect: _e, ...headers } = request.headers;
    const reply = await fetch(motoUrl + request.url, {
      method: request.method,
      headers,
      body: body.length > 0 ? body : undefined,
    });
    const content = Buffer.from(await reply.arrayBuffer());
    if (role) roleOfKey.set(/<AccessKeyId>(\w+)/.exec(content.toString())[1], role);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(content);
  }

  const strays: string[] = [];
  const server = createServer((request, response) => {
    answer(request, response).catch((error) => response.writeHead(400).end(String(error)));
  }).on('connect', (request, socket) => {
    strays.push(request.url);
    socket.destroy();
  });
  return { url: `http://${await listenForTest(server)}`, logins, calls, strays };
}
