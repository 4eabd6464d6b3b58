import type { IncomingMessage } from "node:http";

/** Reads a stream as cheaply as can be, and notes when a text that is being waited for goes by. */
export class Listener {
  bytes = 0;
  private tail = "";
  private wanted?: { text: string; heard: (at: number) => void };

  constructor(private readonly stream: IncomingMessage) {
    if (stream.statusCode !== 200) throw new Error(`A stream was refused with ${stream.statusCode}.`);
    stream.setEncoding("latin1").on("error", () => undefined);
    stream.on("data", (chunk: string) => {
      this.bytes += chunk.length;
      if (this.wanted && (this.tail + chunk).includes(this.wanted.text)) {
        this.wanted.heard(Date.now());
        this.wanted = undefined;
      }
      this.tail = (this.tail + chunk.slice(-40)).slice(-40);
    });
  }

  hears(text: string) {
    return new Promise<number>((heard) => (this.wanted = { text, heard }));
  }

  close() {
    this.stream.destroy();
  }
}
