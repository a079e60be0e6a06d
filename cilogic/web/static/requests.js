// Calls to the API, which is reached in one of two ways. Aborting a call stops its work.

import { alertOf, byId, catalogue } from "./dom.js";

export const { call, waitingFor } = await import(catalogue.site ? "./site.js" : "./server.js");

const MAX_FILE_BYTES = 3_000_000;
const STALE_AFTER_MS = 1200;

// Runs a job for the newest text only. A stale run may finish if it is quick, since stopping it costs a warm worker.
export class Newest {
  #wanted = null;
  #running = null;

  constructor(job, deliver) {
    Object.assign(this, { job, deliver });
  }

  ask(fields) {
    this.drop();
    this.#wanted = fields;
    if (!this.#running) this.#run();
  }

  drop() {
    this.#wanted = null;
    const run = this.#running;
    if (run && !run.timer) run.timer = setTimeout(() => run.abort(), run.started + STALE_AFTER_MS - performance.now());
  }

  async #run() {
    while (this.#wanted) {
      const fields = this.#wanted;
      const run = (this.#running = Object.assign(new AbortController(), { started: performance.now() }));
      const answer = await call(this.job, fields, run.signal);
      clearTimeout(run.timer);
      this.#running = null;
      if (this.#wanted === fields) {
        this.#wanted = null;
        this.deliver(answer);
      }
    }
  }
}

// Python decodes the bytes, so that a file means here what it means to the command.
export function chooseFile(use) {
  const input = byId("file");
  input.value = "";
  input.onchange = async () => {
    const [file] = input.files;
    const refuse = (cause) => alertOf("file", `${file.name} was not opened: ${cause}.`);
    if (!file) return;
    if (file.size > MAX_FILE_BYTES) return refuse("the playground takes files of up to 3 MB");
    const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte));
    const answer = await call("decode", { name: file.name, data: btoa(bytes.join("")) });
    if (answer.failed) return refuse(answer.errors[0].message);
    alertOf("file", null);
    use(file.name.replace(/\.gz$/i, ""), answer.text);
  };
  input.click();
}
