// Apart from the clusters themselves, which load only when one is opened.
export const DEMO_CLUSTERS = ["staging", "prod-eu", "prod-us"] as const;

export type DemoCluster = (typeof DEMO_CLUSTERS)[number];
