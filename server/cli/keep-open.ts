/** Turns a `withX(work)` into something that is opened when first needed and stays open until `done`. After a failure it tries again. */
export function keepOpen<Opened>(
  withIt: (work: (opened: Opened) => Promise<void>) => Promise<void>,
  done: Promise<void>,
): () => Promise<Opened> {
  let opening: Promise<Opened> | undefined;
  return () =>
    (opening ??= new Promise<Opened>((resolve, reject) => {
      withIt((opened) => (resolve(opened), done)).catch(reject);
    }).catch((error: unknown) => {
      opening = undefined;
      throw error;
    }));
}
