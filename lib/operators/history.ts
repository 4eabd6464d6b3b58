/** What this replica has seen operators do. */
export interface OperatorHistory {
  since: number;
}
