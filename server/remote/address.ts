import { z } from "zod";

/** Another Sluice, and which of its clusters is meant. */
export interface SluiceAddress {
  /** With the base path, and no trailing slash. */
  url: string;
  cluster?: string;
}

/** An address as a browser shows it, so it may end in `?cluster=NAME`. */
export const sluiceAddress = z
  .url({ protocol: /^https?$/, error: "expected an address such as https://sluice.example.com" })
  .transform((text) => new URL(text))
  .refine(({ username }) => !username, "put the credentials into SLUICE_TOKEN, not into the address")
  .transform(({ origin, pathname, searchParams }): SluiceAddress => ({
    url: origin + pathname.replace(/(?:\/api\/v1)?\/?$/, ""),
    cluster: searchParams.get("cluster") || undefined,
  }));
