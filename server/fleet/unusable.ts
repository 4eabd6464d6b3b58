import { SluiceError } from "@/lib/base/errors";

/** A context that `--all-contexts` found and that cannot be used, such as one without a user. It costs only itself. */
export class UnusableContext {
  constructor(
    readonly name: string,
    private readonly problem: string,
  ) {}

  ask(): Promise<never> {
    return Promise.reject(new SluiceError(502, "no-cluster", this.problem));
  }
}
