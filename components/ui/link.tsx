"use client";

// eslint-disable-next-line no-restricted-imports -- Every other link is made from this one.
import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { type Elsewhere, usePlaced } from "@/components/live/rewind";
import { noteLeaving } from "@/components/live/settle-address";

interface LinkProps extends ComponentProps<"a">, Elsewhere {
  href: string;
}

/** A link to one of Sluice's pages. It stays in the cluster and at the moment on screen, unless told otherwise. */
export function Link({ href, at, cluster, ...rest }: LinkProps): ReactNode {
  const url = usePlaced()(href, { at, cluster });
  return <NextLink href={url} prefetch={false} onNavigate={() => noteLeaving(url)} {...rest} />;
}
