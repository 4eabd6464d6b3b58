/** For each vertex, the vertices that it points to. */
export type Adjacency = readonly (readonly number[])[];

export function reversed(next: Adjacency): number[][] {
  const previous = next.map((): number[] => []);
  next.forEach((targets, from) => {
    for (const to of targets) previous[to]?.push(from);
  });
  return previous;
}

function finishingOrder(next: Adjacency): number[] {
  const finished: number[] = [];
  const seen = new Uint8Array(next.length);
  for (let root = 0; root < next.length; root++) {
    if (seen[root]) continue;
    seen[root] = 1;
    const path = [{ vertex: root, tried: 0 }];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const target = next[top.vertex]?.[top.tried++];
      if (target === undefined) {
        finished.push(top.vertex);
        path.pop();
      } else if (!seen[target]) {
        seen[target] = 1;
        path.push({ vertex: target, tried: 0 });
      }
    }
  }
  return finished;
}

/** Labels vertices so that two share a label when each reaches the other. Kosaraju's, without recursion. */
export function strongComponents(next: Adjacency): Int32Array {
  const previous = reversed(next);
  const component = new Int32Array(next.length).fill(-1);
  for (const root of finishingOrder(next).reverse()) {
    if (component[root] !== -1) continue;
    component[root] = root;
    const members = [root];
    for (const member of members) {
      for (const other of previous[member] ?? []) {
        if (component[other] !== -1) continue;
        component[other] = root;
        members.push(other);
      }
    }
  }
  return component;
}

/** Flags every vertex that can be reached from `start`, itself included. */
export function reachableFrom(next: Adjacency, start: number): Uint8Array {
  const reached = new Uint8Array(next.length);
  reached[start] = 1;
  const queue = [start];
  for (const vertex of queue) {
    for (const target of next[vertex] ?? []) {
      if (reached[target]) continue;
      reached[target] = 1;
      queue.push(target);
    }
  }
  return reached;
}
