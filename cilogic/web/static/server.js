// Reaching the API through `cilogic serve`. Aborting a call hangs up, at which the server stops its work.

import { alertOf } from "./dom.js";
import { cancelled, failed } from "./failures.js";

const RETRY_MS = 1500;
let retry = 0;

export const waitingFor = () => "Checking…";

export async function call(job, fields, signal) {
  try {
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, signal };
    const response = await fetch(`api/${job}`, { ...options, body: JSON.stringify(fields) });
    const answer = response.status === 413 ? failed("too-large", "this is too large for the playground") : await response.json();
    if (retry) recover();
    return answer;
  } catch {
    if (signal?.aborted) return cancelled();
    alertOf("server", "The server does not answer. Run “cilogic serve” again; your work stays in this browser.");
    retry ||= setInterval(() => call("marks", {}), RETRY_MS);
    return failed("no-server", "the server does not answer");
  }
}

function recover() {
  clearInterval(retry);
  retry = 0;
  alertOf("server", null);
  dispatchEvent(new Event("reconnected"));
}
