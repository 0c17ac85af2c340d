export const GITHUB_APP_FLAGS = [
  { name: 'gh-app-id', description: 'id of a GitHub App, in place of --gh-user and --gh-token' },
  { name: 'gh-app-key', description: "the App's private key, as PEM" },
  { name: 'gh-app-key-file', description: 'file that holds the key' },
  { name: 'gh-app-slug', description: "the App's name in its URL" },
  { name: 'gh-app-installation-id', description: 'the only installation of the App to work for' },
  {
    name: 'gh-module-repos',
    description: "repositories that the App's token for init may read, with --write-git-creds",
    list: true,
  },
] as const;
