/** So a flood is more than 50 a second. */
const EACH_MS = 20;
const FLOOD_MS = 150;
const MOST_MS = 1000;

/** A leaky bucket: tells when webhooks come so fast that answering them goes before acting on them. */
export class Flood {
  private emptyAt = 0;

  constructor(private readonly now = () => performance.now()) {}

  note(): void {
    const now = this.now();
    this.emptyAt = Math.min(Math.max(this.emptyAt, now) + EACH_MS, now + MOST_MS);
  }

  get isOn(): boolean {
    return this.emptyAt - this.now() > FLOOD_MS;
  }
}
