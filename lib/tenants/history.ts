/** How this replica has seen webhook registrations change. */
export interface RegistrationHistory {
  since: number;
}
