/** How often the things that the promise is about really happened. */
export function newTally() {
  return {
    sequences: 0,
    steps: 0,
    applies: 0,
    carryOvers: 0,
    refusedRequests: 0,
    refusedClaims: 0,
    lostApplies: 0,
    lostPlans: 0,
    lateResults: 0,
    resolves: 0,
    lockWaits: 0,
    crashes: 0,
  };
}

export type Tally = ReturnType<typeof newTally>;

/** The counts that fall short of `least`. A run that has any has proved too little. */
export function shortfalls(tally: Tally, least: Partial<Tally>): string[] {
  return Object.entries(least)
    .filter(([name, count]) => tally[name] < count)
    .map(([name, count]) => `${name}: ${tally[name]} of ${count}`);
}
