/** Built with the engines' own plugin library, which listens on a socket file in `TMPDIR`. */
const ON_A_SOCKET_FILE = /^registry\.(?:terraform\.io|opentofu\.org)\/(?:hashicorp|opentofu)\//;

/**
 * The engine and each provider make a key pair at every start, to keep the host's other users off
 * their channel: half the time of a small plan. A sandbox's own `/tmp` does that already. Another
 * maker's provider may listen on loopback, which runs share, and so keeps its keys.
 */
export function pluginChannelEnv(facts: {
  isSandboxed: boolean;
  providers: string[];
}): Record<string, string> {
  const { isSandboxed, providers } = facts;
  const isPrivate =
    isSandboxed && providers.length > 0 && providers.every((one) => ON_A_SOCKET_FILE.test(one));
  return isPrivate ? { TF_DISABLE_PLUGIN_TLS: '1' } : {};
}
