// A site's worker: Pyodide, running the same jobs as the server. It is sent the site's layout, and then one job at a time.

import { failed } from "./failures.js";

const AT_ONCE = ["lark", "numpy"]; // every job needs these
let answering = null;

onmessage = async ({ data }) => {
  if (!answering) {
    answering = start(data);
    return answering.catch(() => {}); // the first job reports it
  }
  try {
    const answer = await answering;
    postMessage({ state: "working" });
    postMessage({ answer: JSON.parse(answer(data.job, JSON.stringify(data.fields), data.seconds)) });
  } catch (error) {
    postMessage({ state: "broken", answer: explained(error) });
  }
};

class NotLoaded extends Error {}

function explained(error) {
  if (error instanceof NotLoaded) return failed("not-loaded", `${error.message} could not be fetched: check the network, and reload the page`);
  const cause = String(error.message).trim().split("\n").pop();
  return failed("worker-died", `Python stopped without an answer (${cause})`, "unknown");
}

async function fetched(address) {
  const content = await fetch(address).then((response) => response.ok && response.arrayBuffer()).catch(() => null);
  if (!content) throw new NotLoaded(address.pathname.split("/").pop());
  return content;
}

// Python's `import` cannot wait for a promise.
function fetchedAtOnce(address) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.open("GET", address, false);
  try {
    request.send();
  } catch {
    return null;
  }
  return request.status === 200 ? request.response : null;
}

async function interpreter(folder) {
  // Pyodide fetches its binary itself, insists on a media type that not every web space gives, and waits for ever
  // if it fails. So we fetch it, and hand it over when it asks.
  const [binary, plainFetch] = [fetched(new URL("pyodide.deflated", folder)), fetch];
  const inflated = async () => new Blob([await binary]).stream().pipeThrough(new DecompressionStream("deflate"));
  self.fetch = async (address, options) =>
    String(address).endsWith(".wasm")
      ? new Response(await inflated(), { headers: { "Content-Type": "application/wasm" } })
      : plainFetch(address, options);
  const modules = ["pyodide.js", "pyodide.asm.js"].map((name) => import(new URL(name, folder)).catch(() => Promise.reject(new NotLoaded(name))));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([...modules, binary]);
  return loadPyodide({ indexURL: folder.href, createPyodideModule });
}

async function start({ home, python, archives, libraries, searches }) {
  const folder = new URL(python, home);
  const addressOf = (library) => new URL(`${library}.zip`, folder);
  const first = [...archives.map((archive) => new URL(archive, home)), ...AT_ONCE.map(addressOf)];
  const [pyodide, ...contents] = await Promise.all([interpreter(folder), ...first.map(fetched)]);
  const extractDir = pyodide.pyimport("sysconfig").get_path("purelib");
  const unpack = (content) => pyodide.unpackArchive(content, "zip", { extractDir });
  contents.forEach(unpack);
  let missed = null;
  const load = (library) => {
    if (isStarted) postMessage({ state: "fetching" });
    const content = fetchedAtOnce(addressOf(library));
    if (!content) throw (missed = new NotLoaded(`${library}.zip`));
    unpack(content);
    if (isStarted) postMessage({ state: "fetched" });
  };
  // Python would take a failed fetch for a fault of its own, and may be left with half of a library.
  const unlessMissed = (action) => {
    try {
      return action();
    } finally {
      if (missed) throw missed;
    }
  };
  let isStarted = false;
  const later = libraries.filter((library) => !AT_ONCE.includes(library));
  const answer = unlessMissed(() => pyodide.pyimport("cilogic.web.site.inside").start(later, load, searches));
  isStarted = true;
  return (...job) => unlessMissed(() => answer(...job));
}
