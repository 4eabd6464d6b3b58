import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/** Reads a stream as cheaply as can be, and notes when a text that is being waited for goes by. */
export class Listener {
  bytes = 0;
  /** How often the stream ended and was opened again, as a tab would. */
  reconnections = 0;
  private stream?: IncomingMessage;
  private isClosed = false;
  private tail = "";
  private wanted?: { text: string; heard: (at: number) => void };

  constructor(private readonly open: () => Promise<IncomingMessage>) {}

  async connect() {
    const stream = (this.stream = await this.open());
    stream.setEncoding("latin1").on("error", () => undefined);
    stream.on("data", (chunk: string) => this.read(chunk));
    stream.once("close", () => void this.reconnect());
    if (this.isClosed) stream.destroy();
    return this;
  }

  hears(text: string) {
    return new Promise<number>((heard) => (this.wanted = { text, heard }));
  }

  close() {
    this.isClosed = true;
    this.stream?.destroy();
  }

  private read(chunk: string) {
    this.bytes += chunk.length;
    if (this.wanted && (this.tail + chunk).includes(this.wanted.text)) {
      this.wanted.heard(Date.now());
      this.wanted = undefined;
    }
    this.tail = (this.tail + chunk.slice(-40)).slice(-40);
  }

  private async reconnect(): Promise<unknown> {
    await sleep(250 + Math.random() * 500);
    if (this.isClosed) return;
    this.reconnections++;
    return this.connect().catch(() => this.reconnect());
  }
}
