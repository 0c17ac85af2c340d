/** For Terragrunt's `terraform.source`, where a bare `modules/app` is a path too. */
export function isRemoteSource(source: string): boolean {
  return /^(?:[\w+-][\w+.-]*:|[\w-]+[.@])/.test(source);
}
