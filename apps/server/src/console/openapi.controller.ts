import { Controller } from '@nestjs/common';
import { openApiDocument } from '#api/openapi';
import { Route } from '../auth/route.js';
import { basePathOf } from '../common/base-path.js';
import { InjectRuntime, type Runtime } from '../common/runtime.js';

@Controller()
export class OpenApiController {
  private document?: object;

  constructor(@InjectRuntime() private readonly runtime: Runtime) {}

  @Route('getOpenApi')
  read(): object {
    return (this.document ??= openApiDocument(basePathOf(this.runtime.settings.publicUrl)));
  }
}
