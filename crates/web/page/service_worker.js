// Keeps the site for use offline. scripts/site fills in the two constants.
//
// All of a build but index.html lies in a folder with the build's name, so the files of two builds never mix.

const BUILD = "";
/** @type {string[]} */
const FILES = [];

/** For the host, before the index.html that is kept stands in for its own. In milliseconds. */
const LONGEST_WAIT = 3000;

const service = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const home = service.registration.scope;
/** Other sites on this host have caches too. */
const PREFIX = `dotzero ${home} `;

async function ownCaches() {
  return (await caches.keys()).filter((name) => name.startsWith(PREFIX));
}

/** The index comes last, so a cache that has one is whole. If this fails, the next visit tries again. */
async function keepBuild() {
  const page = await (await fetch("index.html", { cache: "no-cache" })).text();
  if (!page.includes(`${BUILD}/`)) throw new Error("the host's index.html is of another build");

  const cache = await caches.open(PREFIX + BUILD);
  await cache.addAll(FILES);
  await cache.put(home, new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
}

/** A browser activates a new service worker only when no tab is left that may need an older build. */
async function dropOtherBuilds() {
  for (const name of await ownCaches()) {
    if (name !== PREFIX + BUILD) await caches.delete(name);
  }
  await service.clients.claim();
}

/**
 * The host's, so that a new build shows at once. Failing that, the newest that is kept whole.
 * @param {Request} request
 */
async function index(request) {
  const fresh = fetch(request, { cache: "no-cache" });
  /** @type {Promise<undefined>} */
  const late = new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT));
  const response = await Promise.race([fresh, late]).catch(() => undefined);
  if (response && response.status < 400) return response;

  for (const cacheName of (await ownCaches()).reverse()) {
    const kept = await caches.match(home, { cacheName });
    if (kept) return kept;
  }
  return fresh;
}

service.addEventListener("install", (event) => event.waitUntil(keepBuild()));
service.addEventListener("activate", (event) => event.waitUntil(dropOtherBuilds()));

service.addEventListener("fetch", (event) => {
  const { request } = event;
  const [path = ""] = request.url.slice(home.length).split(/[?#]/);

  if (path === "" || path === "index.html") {
    event.respondWith(index(request));
  } else if (path.startsWith("build-")) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((kept) => kept ?? fetch(request)));
  }
});
