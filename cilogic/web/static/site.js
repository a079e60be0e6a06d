// Reaching the API in a static site, where Python runs in the page's own workers.

import { byId, catalogue } from "./dom.js";
import { cancelled, failed } from "./failures.js";

const SECONDS = 30;
// Running Python can only be stopped with its worker, and a new one takes seconds to start. So a job that nobody
// waits for any more may still finish, if it is quick or has only just loaded a library.
const GRACE_MS = 1500;
const LOADING_MS = 6000;
const { site } = catalogue;

// Runs one job at a time.
class Lane {
  isReady = false;
  #worker = null;
  #turn = Promise.resolve();

  constructor(searches) {
    this.searches = searches;
  }

  run(job, fields, signal = new AbortController().signal) {
    this.#turn = this.#turn.then(() => (signal.aborted ? cancelled() : this.#work(job, fields, signal)));
    return Promise.race([this.#turn, new Promise((resolve) => signal.addEventListener("abort", () => resolve(cancelled())))]);
  }

  #start() {
    this.#worker = new Worker(new URL("python.js", import.meta.url), { type: "module" });
    this.#worker.postMessage({ ...site, home: location.href, searches: this.searches });
  }

  #work(job, fields, signal) {
    if (!this.#worker) this.#start();
    return new Promise((resolve) => {
      let [timer, isWorking, loadedAt] = [0, false, -Infinity];
      const end = (answer, isBroken) => {
        clearTimeout(timer);
        signal.removeEventListener("abort", watch);
        if (isBroken) {
          this.#worker.terminate();
          Object.assign(this.#worker, { onmessage: null, onerror: null });
          [this.#worker, this.isReady] = [null, false];
        }
        resolve(answer);
      };
      // Time spent on the network is not the job's.
      const watch = () => {
        clearTimeout(timer);
        const allowed = signal.aborted ? Math.max(GRACE_MS, loadedAt + LOADING_MS - performance.now()) : 1000 * SECONDS;
        if (isWorking) timer = setTimeout(() => end(failed("timeout", "the work ran out of time", "unknown"), true), allowed);
      };
      signal.addEventListener("abort", watch);
      this.#worker.onerror = () => end(failed("not-loaded", "Python could not be loaded: reload the page"), true);
      this.#worker.onmessage = ({ data: { state, answer } }) => {
        if (answer) return end(answer, state === "broken");
        [this.isReady, isWorking] = [true, state !== "fetching"];
        if (state === "fetched") loadedAt = performance.now();
        watch();
      };
      this.#worker.postMessage({ job, fields, seconds: SECONDS });
    });
  }
}

// Each Python takes much memory, so all that may be slow shares one. The marks never wait for it.
const [quick, slow] = [new Lane(false), new Lane(true)];
let keeping = null;

export const waitingFor = (job) => (laneOf(job).isReady ? "Checking…" : "Starting Python…");
const laneOf = (job) => (site.lanes[job] === "marks" ? quick : slow);

export async function call(job, fields, signal) {
  const answer = await laneOf(job).run(job, fields, signal);
  if (quick.isReady) keeping ??= keepOffline(); // only now, so as not to hold up the first marks
  return answer;
}

// Browsers allow this over https and on localhost. Elsewhere the site works, but needs the network.
async function keepOffline() {
  try {
    const registration = await navigator.serviceWorker.register(site.offline);
    const show = () => (byId("offline").hidden = registration.active?.state !== "activated" || Boolean(registration.installing));
    const follow = () => {
      for (const worker of [registration.installing, registration.waiting, registration.active]) if (worker) worker.onstatechange = show;
      show();
    };
    registration.onupdatefound = follow;
    await registration.update().catch(() => {}); // with no network, the one that is there stays
    follow();
  } catch {
    byId("offline").hidden = true;
  }
}

addEventListener("online", () => dispatchEvent(new Event("reconnected")));
