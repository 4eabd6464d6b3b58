import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import { headers } from "next/headers";
import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { PlanProvider } from "@/components/actions/plan-provider";
import { ClockProvider } from "@/components/live/clock";
import { preloadViews } from "@/components/live/preload";
import { Connected, LiveProvider } from "@/components/live/provider";
import { publicUrl } from "@/components/live/urls";
import { Shell } from "@/components/shell/shell";

export const metadata: Metadata = { title: { template: "%s · Sluice", default: "Sluice" } };

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const nonce = (await headers()).get("x-nonce") ?? undefined;
  await preloadViews("summary", "session");
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <link rel="icon" href={publicUrl("icon.svg")} type="image/svg+xml" />
        <link rel="apple-touch-icon" href={publicUrl("icon-192.png")} />
        {/* Without this a browser asks for the manifest with no cookie, and the SSO proxy refuses it. */}
        <link rel="manifest" href={publicUrl("manifest.webmanifest")} crossOrigin="use-credentials" />
      </head>
      <body>
        <ThemeProvider attribute="class" nonce={nonce}>
          <NuqsAdapter>
            <LiveProvider names={globalThis.sluiceClusters ?? []}>
              <PlanProvider>
                <Connected>
                  <ClockProvider>
                    <Shell>{children}</Shell>
                  </ClockProvider>
                </Connected>
              </PlanProvider>
            </LiveProvider>
          </NuqsAdapter>
        </ThemeProvider>
      </body>
    </html>
  );
}
