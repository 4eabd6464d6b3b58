export interface AlertmanagerStatus {
  /** Without credentials. */
  url: string;
  state: "starting" | "sending" | "failing";
  /** Why it has not taken the last alerts. It names no object. */
  problem?: string;
}

/** Whether alerts are getting through, as this replica knows. */
export interface AlertsStatus {
  /** Where a browser opens Alertmanager. */
  browserUrl: string;
  /** The `cluster` label of the alerts. A hub may have another name for it. */
  cluster?: string;
  alertmanagers: AlertmanagerStatus[];
}
