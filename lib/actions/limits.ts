export const MOST_SELECTED = 500;

/** An object's whole plan has up to six steps: two sources and a layer, twice. */
export const MOST_STEPS = 6 * MOST_SELECTED;

export const REASON_LENGTH = 500;
