/** A switch that is off unless it is given. */
export const off = <const Name extends string>(name: Name, description: string) =>
  ({ name, description, boolean: true, defaultText: 'false' }) as const;

/** A switch that `--name=false` turns off. */
export const on = <const Name extends string>(name: Name, description: string) =>
  ({ name, description, boolean: true, defaultText: 'true' }) as const;
