/** A pattern for the key that `count` or `for_each` adds to an address: `[0]` or `["eu"]`. */
export const INSTANCE_KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
