/** Go's `text/template` would refuse this template, or fail while running it. */
export class TemplateError extends Error {}

/** Only the runtime knows. This is thrown when it is read, and can stand in the data for the value itself. */
export class Unknowable {
  constructor(readonly reason: string) {}
}

export class UnknowableError extends Error {}

export const TEMPLATE_LIMITS = {
  /** Blocks, parentheses, named templates and user notes within one another. */
  depth: 100,
  steps: 10_000,
  /** Characters in any one value, and in the output. */
  length: 262_144,
};

export function limitLength(length: number): void {
  if (length > TEMPLATE_LIMITS.length)
    throw new UnknowableError(`it makes a value of more than ${TEMPLATE_LIMITS.length} characters`);
}

export function limitDepth(depth: number): void {
  if (depth > TEMPLATE_LIMITS.depth)
    throw new UnknowableError(`it nests or calls itself more than ${TEMPLATE_LIMITS.depth} levels deep`);
}
