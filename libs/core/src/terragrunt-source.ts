/** For Terragrunt's `terraform.source`, where a bare `modules/app` is a path too. */
export function isRemoteSource(source: string): boolean {
  return /^(?:[\w+-][\w+.-]*:|[\w-]+[.@])/.test(source);
}

/** As a `module` block would spell it. */
export function asModuleSource(source: string): string {
  return source.replace(/^tfr:\/\/\/?/, '');
}
