export const objectsViews = {};
