/** Text that a user supplied, with the name to blame in an error. */
export interface TextFile {
  name: string;
  text: string;
}
