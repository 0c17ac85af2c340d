// Writes the console's types from the OpenAPI document of the compiled libs/api.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import openapiTS, { astToString } from 'openapi-typescript';
import { openApiDocument } from '#api/openapi';
import { root } from './lib/steps.js';

// Through JSON, so that it is the document that the server sends.
const types = await openapiTS(JSON.stringify(openApiDocument()), { defaultNonNullable: false });
writeFileSync(join(root, 'apps/web/src/api/schema.d.ts'), astToString(types));
