import { pino } from "pino";

/** JSON lines on standard error, since standard output belongs to reports. Never log a header. */
export const log = pino({ level: process.env.SLUICE_LOG_LEVEL ?? "info", base: undefined }, process.stderr);
