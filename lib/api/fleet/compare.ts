// When two clusters run the same. The pages import this, to mark what differs.
import { compareText } from "@/lib/base/words";
import type { Version } from "./apps";

// A mirror serves the same image under another host's name.
export const withoutRegistry = (image: string): string =>
  image.replace(/^[^/.:]+[.:][^/]+\//, "").replace(/^library\//, "");

export const PARTS: Record<keyof Version, (version: Version) => string | undefined> = {
  images: ({ images }) => images?.map(withoutRegistry).sort(compareText).join(" "),
  chart: ({ chart }) => chart,
  revision: ({ revision }) => revision?.split("@").at(-1),
};
