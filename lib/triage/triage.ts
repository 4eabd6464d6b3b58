import type { Finding } from "./finding";
import type { Scene } from "./scene";

/** Root causes, most urgent first. */
export const triage: (scene: Scene) => readonly Finding[] = () => [];
