export const shellViews = {};
