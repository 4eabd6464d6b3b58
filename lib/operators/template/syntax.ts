import type { Float } from "./values";

export type Term =
  | { type: "constant"; value: string | boolean | bigint | Float }
  | { type: "nil" | "dot" }
  | { type: "function" | "variable"; name: string }
  | { type: "pipeline"; pipeline: Pipeline }
  | { type: "fields"; of: Term; names: string[] };

export interface Command {
  head: Term;
  operands: Term[];
}

export interface Pipeline {
  variables: string[];
  /** `$x = …`, as opposed to `$x := …`. */
  assigns: boolean;
  commands: Command[];
}

export interface Block {
  type: "if" | "with" | "range";
  pipeline: Pipeline;
  body: Statement[];
  otherwise: Statement[];
}

export type Statement =
  | { type: "text"; text: string }
  | { type: "action"; pipeline: Pipeline }
  | { type: "template"; name: string; pipeline?: Pipeline }
  | { type: "break" | "continue" }
  | Block;

export interface Template {
  body: Statement[];
  definitions: ReadonlyMap<string, Statement[]>;
  /** Every function that it names. Go refuses a template that names one it lacks, reached or not. */
  functions: ReadonlySet<string>;
}
