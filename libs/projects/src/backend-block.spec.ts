import { expect, it } from 'vitest';
import { readBackendSettings } from './backend-block.js';

it('takes the backend block, and nothing around it', async () => {
  const block = 'backend "s3" {\n    key = "a}" # }\n    assume_role = { role_arn = "r" }\n  }';
  const text = `\uFEFF# backend "pg" {}\nterraform {\n  required_providers {}\n  ${block}\n}\nmodule "m" {}\n`;
  expect(await readBackendSettings('main.tf', text)).toEqual({
    backend: { type: 's3', file: { name: 'backend.tf', text: `terraform {\n  ${block}\n}\n` } },
    encrypts: false,
  });
});

it('reads JSON, and notices encryption', async () => {
  const terraform = [{ encryption: {} }, { backend: [{ pg: { schema_name: 's' } }] }];
  const found = await readBackendSettings('a.tf.json', JSON.stringify({ terraform, module: {} }));
  expect(found.encrypts).toBe(true);
  expect(JSON.parse(found.backend.file.text)).toEqual({
    terraform: { backend: { pg: { schema_name: 's' } } },
  });
});

it.each(['a.tf', 'a.tf.json'])('has no answer for a broken %s', async (name) => {
  expect(await readBackendSettings(name, 'terraform { backend "')).toBeNull();
});
