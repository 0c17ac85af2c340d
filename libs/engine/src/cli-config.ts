/** Always names the source: left to itself, an engine takes providers from the checkout too. */
export function cliConfig(providerMirror: string | null): string {
  const source =
    providerMirror === null
      ? 'direct {}'
      : `filesystem_mirror {\n    path = ${JSON.stringify(providerMirror)}\n  }`;
  return `disable_checkpoint = true\nprovider_installation {\n  ${source}\n}\n`;
}
