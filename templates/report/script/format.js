// Numbers, positions and lists as text.

const NUMBER = new Intl.NumberFormat("en-US");
const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** @param {number} value */
export function numberText(value) {
  return NUMBER.format(value);
}

/**
 * Such as `1 bug` and `2 bugs`.
 * @param {number} number
 * @param {string} noun
 */
export function countText(number, noun) {
  return `${numberText(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function secondsText(seconds) {
  if (seconds >= 10_000) return `${THREE_DIGITS.format(seconds / 3600)} h`;
  return `${THREE_DIGITS.format(seconds < 1 ? Number(seconds.toPrecision(2)) : seconds)} s`;
}

/** @param {number} bytes */
export function bytesText(bytes) {
  const power = clamp(Math.floor(Math.log10(bytes) / 3), 0, 4);
  return `${THREE_DIGITS.format(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/**
 * @param {number} change
 * @param {(size: number) => string} text
 */
export function signedText(change, text = numberText) {
  return `${change < 0 ? "−" : "+"}${text(Math.abs(change))}`;
}

/**
 * @param {string | null | undefined} file
 * @param {number | null | undefined} line
 */
export function positionText(file, line) {
  if (!line) return file ?? "";
  return file ? `${file}:${line}` : `line ${line}`;
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * A build machine's path says all that matters in its last parts.
 * @param {string} path
 */
export function shortPath(path) {
  const parts = path.split("/");
  return path.length > 60 && parts.length > 4 ? `…/${parts.slice(-3).join("/")}` : path;
}

/** @param {string} text */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {string} text
 * @param {number} length
 */
export function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/**
 * How many items at the start of a sorted list pass `test`.
 * @template Item
 * @param {readonly Item[]} items
 * @param {(item: Item) => boolean} test
 */
export function partitionPoint(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The value under `key`, which `create` makes if there is none.
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {() => NoInfer<Value>} create
 */
export function entry(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return /** @type {Value} */ (map.get(key));
}

/**
 * Whether each word of the `search` is in one of the `texts`.
 * @param {(string | null | undefined)[]} texts
 * @param {string} search
 */
export function hasWords(texts, search) {
  const text = texts.join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
