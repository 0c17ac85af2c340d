/** How many requests that create content a forge takes within any span of `perMs`. */
export interface WriteLimit {
  count: number;
  perMs: number;
}
