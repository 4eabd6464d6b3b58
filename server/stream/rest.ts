/** Keeps costly work to a share of the time, on the `performance.now()` clock. */
export class Rest {
  until = 0;
  private lastCost = 0;

  constructor(
    /** It rests this many times as long as the work took. */
    private readonly ratio: number,
    private readonly longest = Infinity,
  ) {}

  after(work: () => void): void {
    const started = performance.now();
    work();
    const ended = performance.now();
    // One slow run is more often a garbage collection or a wait for a core, and resting would add to that delay.
    const cost = Math.min(ended - started, this.lastCost);
    this.lastCost = ended - started;
    this.until = ended + Math.min(this.longest, cost * this.ratio);
  }
}
