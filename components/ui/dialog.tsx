"use client";

import { later } from "./lazy";

/** Open for as long as it is mounted. */
export const Dialog = later(async () => (await import("./modal")).TitledModal);
