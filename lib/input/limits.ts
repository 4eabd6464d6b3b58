export const MEGABYTE = 1024 * 1024;

/** Just under the longest string that V8 can hold. */
export const MOST_INPUT_BYTES = 500 * MEGABYTE;

/** Real CRD schemas, the deepest objects there are, stay under 70. */
export const MOST_DEPTH = 200;

/** Aliases may grow a file to this many times its size, plus the allowance. */
export const MOST_ALIAS_GROWTH = 10;
export const ALIAS_ALLOWANCE = 4 * MEGABYTE;
