/** How the API server says that a ResourceQuota refuses something. `detail` is what follows the quota's name. */
export const QUOTA_REFUSAL = /(?:exceeded|failed) quota: (?<quota>[\w.-]+)[,:]? ?(?<detail>.*)/s;
