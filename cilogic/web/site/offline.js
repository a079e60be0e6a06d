// The service worker, which keeps the site for when there is no network. FILES and PAGE are written above it.
// A file's name changes with its content, so a kept file is never out of date. Only the page is asked for again.

const { scope } = registration;
const CACHE = `cilogic ${scope}`; // one web space may hold several sites
const PATIENCE_MS = 4000;
const addresses = new Set(FILES.map((file) => new URL(file, scope).href));

async function keepAll() {
  const cache = await caches.open(CACHE);
  await Promise.all([...addresses].map(async (address) => (await cache.match(address)) ?? cache.add(address)));
  await skipWaiting();
}

async function dropTheRest() {
  const cache = await caches.open(CACHE);
  for (const { url } of await cache.keys()) if (!addresses.has(url)) await cache.delete(url);
  await clients.claim();
}

async function newestPage(address) {
  const asked = fetch(address, { cache: "no-cache", redirect: "manual" }).catch(() => null);
  const answer = await Promise.race([asked, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
  return answer && answer.status < 500 ? answer : new Response(PAGE, { headers: { "Content-Type": "text/html" } });
}

addEventListener("install", (event) => event.waitUntil(keepAll()));
addEventListener("activate", (event) => event.waitUntil(dropTheRest()));
addEventListener("fetch", (event) => {
  const { url, mode } = event.request;
  if (mode === "navigate" && [scope, `${scope}index.html`].includes(url.split(/[?#]/)[0])) {
    event.respondWith(newestPage(url));
  } else if (addresses.has(url)) {
    event.respondWith(caches.match(url, { cacheName: CACHE, ignoreVary: true }).then((kept) => kept ?? fetch(event.request)));
  }
});
