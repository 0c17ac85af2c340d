import { z } from 'zod';
import { apiError } from './common.js';
import type { Endpoint } from './endpoint.js';
import { API_PREFIX, ENDPOINTS } from './endpoints.js';

type Schemas = Record<string, unknown>;

const SECURITY_SCHEMES = {
  token: { type: 'http', scheme: 'bearer', description: 'A personal API token.' },
  apiSecret: {
    type: 'apiKey',
    in: 'header',
    name: 'X-Atlantis-Token',
    description: 'It can only read.',
  },
};

/** `basePath` is the path of `--atlantis-url`, if it has one. */
export function openApiDocument(basePath = '') {
  const schemas: Schemas = {};
  const paths: Record<string, Schemas> = {};
  for (const [operationId, endpoint] of Object.entries<Endpoint>(ENDPOINTS)) {
    const path = `/${endpoint.path.replaceAll(/:(\w+)/g, '{$1}')}`;
    paths[path] = {
      ...paths[path],
      [endpoint.method]: { operationId, ...operation(endpoint, schemas) },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Planlock', version: '1' },
    servers: [{ url: `${basePath}/${API_PREFIX}` }],
    security: Object.keys(SECURITY_SCHEMES).map((scheme) => ({ [scheme]: [] })),
    paths,
    components: { schemas, securitySchemes: SECURITY_SCHEMES },
  };
}

function operation(
  { summary, permission, params, query, body, upload, response }: Endpoint,
  schemas: Schemas,
) {
  const json = (schema: z.ZodType, io: 'input' | 'output') => ({
    'application/json': { schema: jsonSchema(schema, io, schemas) },
  });
  const parameters = (location: string, object?: z.ZodObject) =>
    Object.entries<z.ZodType>(object?.shape ?? {}).map(([name, schema]) => ({
      name,
      in: location,
      required: !schema.safeParse(undefined).success,
      schema: jsonSchema(schema, 'output', schemas),
    }));
  const content =
    response instanceof z.ZodType
      ? json(response, 'output')
      : Object.fromEntries(response.map((type) => [type, {}]));
  return {
    summary,
    description: `Permission: ${permission}.`,
    security: permission === 'public' ? [] : undefined,
    parameters: [...parameters('path', params), ...parameters('query', query)],
    requestBody: upload
      ? { required: true, content: { [upload]: {} } }
      : body && { required: true, content: json(body, 'input') },
    responses: {
      200: { description: 'Done.', content },
      default: { description: 'Refused or failed.', content: json(apiError, 'output') },
    },
  };
}

/** Moves the named schemas that it uses into `schemas`. */
function jsonSchema(schema: z.ZodType, io: 'input' | 'output', schemas: Schemas): unknown {
  // Inside an object, a named schema at the top becomes a reference too.
  const converted = z.toJSONSchema(z.object({ schema }), { io });
  const { properties, $defs }: { properties: Schemas; $defs?: Schemas } = JSON.parse(
    JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
  );
  Object.assign(schemas, $defs);
  return properties['schema'];
}
