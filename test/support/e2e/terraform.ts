/** A project with one resource, which needs no provider and so plans quickly. */
export function valueProject(value: string, more = ''): string {
  return `resource "terraform_data" "value" {\n  input = ${JSON.stringify(value)}\n}\n${more}`;
}
