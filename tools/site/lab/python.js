// The page's end of the worker. Nothing is loaded before the first job.

export class Python {
  /** @type {Worker | undefined} */
  #worker;

  /** @param {string} address */
  constructor(address) {
    this.address = address;
  }

  get isLoaded() {
    return Boolean(this.#worker);
  }

  /**
   * @param {LabJob} job
   * @param {(message: LabMessage) => void} listener
   */
  run(job, listener) {
    this.#worker ??= new Worker(this.address, { type: "module" });
    /** @param {LabMessage} message */
    const hear = (message) => {
      if (message.kind === "unavailable" || message.kind === "crashed") this.stop();
      listener(message);
    };
    this.#worker.onmessage = ({ data }) => hear(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      hear({ kind: "unavailable", text: event.message ?? "" });
    };
    this.#worker.postMessage(job);
  }

  /** A static host cannot set the headers that an interrupt needs, so the worker is ended. */
  stop() {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
