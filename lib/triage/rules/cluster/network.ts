import { textAt } from "@/lib/base/fields";
import { earliest } from "@/lib/base/time";
import { count, listInWords } from "@/lib/base/words";
import { fluxControllers } from "@/lib/flux/controllers";
import { failingObjects } from "@/lib/flux/failure";
import { failingSince } from "@/lib/flux/history";
import { isSource } from "@/lib/flux/kinds";
import { parentOf } from "@/lib/flux/links";
import { addressOf } from "@/lib/flux/sources";
import { complaintOf, unwellCustomObjects } from "@/lib/kube/complaints";
import { kubectlIn } from "@/lib/kube/kubectl";
import { isDown, wantedReplicas } from "@/lib/kube/workloads";
import type { Cluster } from "@/lib/store/cluster";
import { isRecent } from "@/lib/store/clock";
import { indexWhere } from "@/lib/store/indexes";
import { KINDS } from "@/lib/store/kinds";
import type { Ref } from "@/lib/store/object";
import { refOf, refTo } from "@/lib/store/ref";
import type { CauseCode } from "@/lib/triage/catalogue";
import { scaleUp } from "@/lib/triage/fixes";
import { A_MOMENT } from "@/lib/triage/patience";
import type { Rule } from "@/lib/triage/rule";
import type { Scene } from "@/lib/triage/scene";
import { awaits, type Details, passingIf, type Signal, symptom } from "@/lib/triage/signals";
import { summarize } from "@/lib/triage/summarize";
import { derived } from "@/lib/store/derived";
import { derivedEach } from "@/lib/store/each";

// Many objects that cannot reach many hosts are one fault of the cluster, not one of each host.

interface Report {
  ref: Ref;
  text: string;
  host: string;
  since?: number;
}

const LOOKUP =
  /lookup ([\w.-]{1,253})(?: on \S{1,60})?: (?:read udp|dial udp|write udp|server misbehaving|i\/o timeout|no such host|Temporary failure|Try again)/;
const BLOCKED =
  /dial tcp (?!.{0,3}lookup).{0,60}(?:i\/o timeout|network is unreachable|no route to host|operation not permitted)|proxyconnect|TLS handshake timeout|Client\.Timeout/;

const dnsServers = indexWhere(
  [KINDS.Deployment, KINDS.DaemonSet],
  ({ metadata: { name, labels } }) =>
    labels?.["k8s-app"] === "kube-dns" || /(?:^|-)(?:coredns|kube-dns)$|^dns-default$/.test(name),
);

const domainOf = (host: string): string => host.split(".").slice(-2).join(".");

const failedLookups = derivedEach(failingObjects, (cluster: Cluster, flux): Report[] => {
  const text = flux.failure.message;
  const host = LOOKUP.exec(text)?.[1];
  return host ? [{ ref: flux.ref, text, since: failingSince(cluster, flux), host }] : [];
});

function lookupFailures(cluster: Cluster): Report[] {
  const ofOthers = unwellCustomObjects(cluster)
    .filter(parentOf)
    .flatMap((object) => {
      const complaint = complaintOf(cluster, object);
      return complaint ? { ref: refOf(object), text: complaint.text, since: complaint.since } : [];
    });
  return failedLookups(cluster).concat(
    ofOthers.flatMap((report) => {
      const host = LOOKUP.exec(report.text)?.[1];
      return host ? { ...report, host } : [];
    }),
  );
}

function foldUnder(
  scene: Scene,
  reports: readonly Report[],
  code: CauseCode,
  details: Omit<Details, "evidence">,
): Signal[] {
  const since = earliest(reports.map((report) => report.since));
  const evidence = reports.slice(0, 3).map(({ ref, text }) => ({ ref, text }));
  const fault = symptom(code, { ...details, since, evidence, confidence: "likely" });
  return [
    passingIf(isRecent(scene, A_MOMENT, since), fault),
    ...reports.map(({ ref, text }) => awaits(ref, details.subject, text)),
  ];
}

export const clusterDnsFailing: Rule = derived((scene: Scene) => {
  const all = lookupFailures(scene.cluster);
  const [server] = dnsServers(scene.cluster).toSorted(
    (left, right) => Number(isDown(right)) - Number(isDown(left)),
  );
  // "No such host" is a good answer from a server that works, unless it is said of many domains.
  const unanswered = all.filter(({ text }) => !text.includes("no such host"));
  const reports = new Set(all.map(({ host }) => domainOf(host))).size > 2 ? all : unanswered;
  const hosts = [...new Set(reports.map(({ host }) => host))];
  const isServerAtFault =
    (server && isDown(server)) || unanswered.some(({ text }) => /udp|:53: i\/o timeout/.test(text));
  if (hosts.length < (isServerAtFault ? 1 : 2)) return [];
  const subject = server ? refOf(server) : refTo(KINDS.Service, "kube-system", "kube-dns");
  const error = summarize(/lookup .*/s.exec(reports[0]?.text ?? "")?.[0] ?? "", 130);
  return foldUnder(scene, reports, "dns-failing", {
    subject,
    summary: `Cluster DNS fails for ${hosts.length > 1 ? count(hosts.length, "host") : "Flux"}, so nothing that needs a name can connect: ${error}.`,
    consequence: "Meanwhile cluster DNS fails.",
    fix: [
      server && wantedReplicas(server) === 0
        ? scaleUp(subject)
        : {
            text: "Read the DNS server's log, and check its configuration and upstream resolvers.",
            command: kubectlIn(subject.namespace, "logs", "-l", "k8s-app=kube-dns"),
          },
      { text: "Check that the network plugin and NetworkPolicies let Pods reach it on port 53." },
    ],
  });
});

const blockedSources = derivedEach(failingObjects, (cluster: Cluster, flux): Report[] => {
  const url = textAt(flux.object, "spec", "url");
  const text = flux.failure.message;
  return url && isSource(flux.ref) && BLOCKED.test(text)
    ? [
        {
          ref: flux.ref,
          text,
          host: addressOf(url).split("/")[0] ?? "",
          since: failingSince(cluster, flux),
        },
      ]
    : [];
});

export const egressBlocked: Rule = (scene) => {
  const { cluster } = scene;
  const reports = blockedSources(cluster);
  const hosts = [...new Set(reports.map(({ host }) => host))];
  const subject = fluxControllers(cluster).find(({ name }) => name === "source-controller")?.ref;
  if (hosts.length < 2 || !subject) return [];
  return foldUnder(scene, reports, "egress-blocked", {
    subject,
    summary: `source-controller cannot reach ${listInWords(hosts, 2)}, so its way out of the cluster is probably blocked: ${summarize(reports[0]?.text ?? "", 90)}.`,
    fix: [
      {
        text: "Check the egress NetworkPolicies, proxy settings, firewall and NAT that apply to source-controller.",
        command: kubectlIn(subject.namespace, "get", "networkpolicies"),
      },
    ],
  });
};
