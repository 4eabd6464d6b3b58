"use client";

import { BellOff, Camera, DatabaseZap, EyeOff, FlaskConical, Loader, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { useFleetSummary } from "@/components/live/fleet";
import { useClusterRefusal, useLink, useSummary } from "@/components/live/hooks";
import { useLive } from "@/components/live/provider";
import { Age } from "@/components/ui/age";
import { Button } from "@/components/ui/button";
import type { AlertsStatus } from "@/lib/alerts/status";
import type { ReplyOf } from "@/lib/api/registry";
import { count, listInWords } from "@/lib/base/words";
import type { HistoryStatus } from "@/lib/history/status";
import { Banner } from "./banner";
import { LoadingBar } from "./loading-bar";
import { RewindBanner } from "./rewind-banner";

// Loading this address again makes the proxy sign the viewer in and return here. A provider may refuse to be framed.
function signIn(): void {
  if (window.top === window) location.reload();
  else window.open(location.href, "_blank", "noopener");
}

function LinkBanner(): ReactNode {
  const link = useLink();
  const refusal = useClusterRefusal();
  if (!("lastHeard" in link) || refusal) return null;
  const signedOut = link.state === "signed-out";
  const action = signedOut && (
    <Button size="small" variant="primary" onClick={signIn}>
      Sign in again
    </Button>
  );
  return (
    <Banner tone="warning" icon={Unplug} action={action}>
      <b>
        {signedOut
          ? "Your sign-in has expired."
          : (link.reason ?? "The connection to Sluice is lost; reconnecting.")}
      </b>{" "}
      This page was last current <Age time={link.lastHeard} local relative />.
    </Banner>
  );
}

function FreshnessBanner({ summary: { source, coverage } }: { summary: ReplyOf<"summary"> }): ReactNode {
  const stale = coverage.filter(({ state }) => state === "stale");
  const syncing = coverage.filter(({ state }) => state === "syncing");
  if (stale.length > 0) {
    const what = stale.length > 3 ? count(stale.length, "kind") : listInWords(stale.map(({ kind }) => kind));
    const [since] = stale.flatMap((kind) => kind.since ?? []).sort();
    return (
      <Banner tone="warning">
        <b>
          Stale: {what}, last current <Age time={since} relative />.
        </b>{" "}
        {source.problem ?? stale[0]?.reason}
      </Banner>
    );
  }
  if (syncing.length === 0 || source.problem) return null;
  if (source.rewound)
    return (
      <Banner tone="unknown">
        At this moment Sluice had not yet read {listInWords(syncing.map(({ kind }) => kind))}, so answers may
        be incomplete.
      </Banner>
    );
  const read = coverage.length - syncing.length;
  return (
    <Banner
      tone="info"
      icon={Loader}
      action={
        <progress aria-label="Kinds read" value={read} max={coverage.length} className="w-24 accent-info" />
      }
    >
      <b>
        Reading the cluster: {read} of {coverage.length} kinds.
      </b>{" "}
      Answers are incomplete until {listInWords(syncing.map(({ kind }) => kind))} arrive.
    </Banner>
  );
}

function SourceBanner({ summary: { source, frozenAt } }: { summary: ReplyOf<"summary"> }): ReactNode {
  const { isDropped, closeFiles } = useLive();
  const mode = source.rewound?.from ?? source.mode;
  if (mode === "live") return null;
  if (mode === "demo") {
    return (
      <Banner tone="neutral" icon={FlaskConical}>
        <b className="text-ink">Demo.</b> This cluster is simulated
        {source.rewound ? "." : ", and actions fix its incidents."}
        <span className="max-sm:hidden">
          {" "}
          Set KUBECONFIG to see your own, or drop a snapshot on this page.
        </span>
      </Banner>
    );
  }
  const [notice, ...more] = source.notices ?? [];
  const close = isDropped && (
    <Button size="small" onClick={closeFiles}>
      Close snapshot
    </Button>
  );
  return (
    <>
      <Banner tone="neutral" icon={Camera} action={close}>
        <b className="text-ink">Snapshot</b> of {source.name}, as of{" "}
        {frozenAt?.replace("T", " ").replace(/(\.\d+)?Z/, " UTC")}.
        {isDropped && " It is read in this tab, and was not uploaded."}
      </Banner>
      {source.mixedClusters && <Banner tone="warning">{source.mixedClusters}</Banner>}
      {notice && (
        <Banner tone="warning">
          <b>Left out:</b> {notice}{" "}
          {more.length > 0 && "The rest are listed under the snapshot's name, above."}
        </Banner>
      )}
    </>
  );
}

function FleetDemoBanner(): ReactNode {
  const clusters = useFleetSummary()?.data?.clusters ?? [];
  const simulated = clusters.filter(({ isDemo }) => isDemo).length;
  if (simulated === 0) return null;
  return (
    <Banner tone="neutral" icon={FlaskConical}>
      <b className="text-ink">Demo.</b>{" "}
      {simulated === clusters.length
        ? "These clusters are simulated, and actions fix their incidents."
        : `${simulated} of these clusters ${simulated > 1 ? "are" : "is"} simulated.`}
    </Banner>
  );
}

function HistoryBanner({ history: { state, problem } }: { history: HistoryStatus }): ReactNode {
  if (state !== "failing" && !problem) return null;
  return (
    <Banner tone="neutral" icon={DatabaseZap}>
      <b className="text-ink">
        {state === "failing" ? "Incidents are not being recorded." : "Not all of the past is being kept."}
      </b>{" "}
      {problem} Live triage is not affected.
    </Banner>
  );
}

function AlertsBanner({ alerts: { alertmanagers } }: { alerts: AlertsStatus }): ReactNode {
  const failing = alertmanagers.filter(({ state }) => state === "failing");
  if (failing.length === 0) return null;
  return (
    <Banner tone="neutral" icon={BellOff}>
      <b className="text-ink">
        {failing.length === alertmanagers.length
          ? "Alerts are not reaching Alertmanager."
          : `Alerts are not reaching ${failing.length} of ${alertmanagers.length} Alertmanagers.`}
      </b>{" "}
      {failing.map(({ url, problem }) => `${url}: ${problem ?? "It takes no alerts."} `)}
      Sluice keeps trying.
    </Banner>
  );
}

/** Whatever qualifies every answer on the page. */
export function Banners(): ReactNode {
  const summary = useSummary();
  const { at } = useLive();
  return (
    <section aria-label="About this data">
      {at && <RewindBanner at={at} />}
      <LinkBanner />
      {summary && <FreshnessBanner summary={summary} />}
      {summary?.partial && (
        <Banner tone="neutral" icon={EyeOff}>
          <b className="text-ink">Part of the cluster.</b> {summary.partial}
        </Banner>
      )}
      {summary?.source.history && !at && <HistoryBanner history={summary.source.history} />}
      {summary?.source.alerts && !at && <AlertsBanner alerts={summary.source.alerts} />}
      {summary && <SourceBanner summary={summary} />}
      <FleetDemoBanner />
      <LoadingBar />
    </section>
  );
}
