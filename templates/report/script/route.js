// The URL fragment, such as `#/finding/3f9a1c07be42?step=12`, says all that the page shows.

/** Browsers refuse to rewrite the URL as often as a held key repeats. */
const REWRITE_INTERVAL_MS = 350;

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** @type {{ from: string, to: string } | undefined} */
let pendingRewrite;
let isRewriteBarred = false;

/** @param {string} fragment */
export function parseRoute(fragment = location.hash) {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(fragment) ?? [];
  const [page, id = ""] = path.split("/");
  return { path, page, id, query: new URLSearchParams(query) };
}

/**
 * @param {string} path
 * @param {Query} query Empty values are left out.
 */
export function href(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([name, value]) => [name, `${value}`])).toString();
  return `#/${path}${text && `?${text}`}`;
}

/**
 * Records a change within a view, without a new entry in the history.
 * @param {Query} changes
 */
export function remember(changes) {
  const from = location.hash;
  const { path, query } = parseRoute(pendingRewrite?.from === from ? pendingRewrite.to : from);
  pendingRewrite = { from, to: href(path, { ...Object.fromEntries(query), ...changes }) };
  if (!isRewriteBarred) rewrite();
}

// A link must leave the whole of a change behind in the history, however soon it is followed.
addEventListener("click", writePending, { capture: true });

function writePending() {
  const wanted = pendingRewrite;
  pendingRewrite = undefined;
  const isCurrent = wanted?.from === location.hash;
  if (wanted && isCurrent) history.replaceState(history.state, "", wanted.to);
  return isCurrent;
}

function rewrite() {
  isRewriteBarred = writePending();
  if (isRewriteBarred) setTimeout(rewrite, REWRITE_INTERVAL_MS);
}
