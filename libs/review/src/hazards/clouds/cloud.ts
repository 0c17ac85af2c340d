/** What the rules know of one provider's resource types. Types are written without `prefix`. */
export interface Cloud {
  prefix: string;
  /** By what is lost with them. */
  holders: Record<string, string[]>;
  /** Values with which a destroy leaves the data in place. */
  keptBy: { path: string; is: unknown }[];
}
