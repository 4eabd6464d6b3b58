export type Verdict = "pass" | "fail" | "unknown";

export function verdictOf(holds: boolean | undefined): Verdict {
  return holds === undefined ? "unknown" : holds ? "pass" : "fail";
}

export function negated(verdict: Verdict): Verdict {
  return verdict === "unknown" ? verdict : verdictOf(verdict === "fail");
}

export function allOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes("fail") ? "fail" : verdicts.includes("unknown") ? "unknown" : "pass";
}

export function anyOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes("pass") ? "pass" : verdicts.includes("unknown") ? "unknown" : "fail";
}

/** One thing that a gate tests, with what it found. */
export interface Check {
  /** The field, template, sentinel or clock that it reads. */
  subject: string;
  operator: string;
  wanted?: string;
  /** Absent when it could not be read. */
  actual?: string;
  verdict: Verdict;
  negate?: boolean;
  readsClock?: boolean;
  /** Why it is unknown, or fails whatever the value. */
  remark?: string;
}
