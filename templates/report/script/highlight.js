// Colours C and Rust, and passably the languages that look like it.
import { html } from "./dom.js";

const KEYWORDS = new Set(
  `break case continue default do else extern for goto if inline return sizeof static switch
  typedef while asm class new throw try catch public private true false NULL fn let mut pub impl
  trait match loop unsafe mod use where`.split(/\s+/),
);
const TYPE_WORDS = new Set(
  `_Bool bool char const double enum float int long restrict short signed struct union unsigned
  void volatile u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64`.split(/\s+/),
);
const TOKEN =
  /(\/\/.*|\/\*.*?(?:\*\/|$))|("(?:\\.|[^"\\])*"?|'(?:\\.[^']*|[^'\\])')|(^\s*#\s*\w+)|([A-Za-z_$][\w$]*)|(\d[\w.]*)/g;
/** The rest of a longer line is generated text that nobody reads. */
export const MAX_LINE_LENGTH = 1000;

/**
 * @param {string} line
 * @param {boolean} isInComment A comment is open at its start.
 * @param {(name: string) => (() => void) | undefined} [definitionOf] Makes a name a link.
 */
export function highlighted(line, isInComment = false, definitionOf = undefined) {
  const text = line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
  let end = isInComment ? commentEnd(text) : 0;
  /** @type {(Node | string)[]} */
  const parts = end ? [html("span", "comment", text.slice(0, end))] : [];
  const start = end;
  for (const match of text.slice(start).matchAll(TOKEN)) {
    const at = start + match.index;
    const kind = tokenKind(match, text[at + match[0].length]);
    const onclick = match[4] ? definitionOf?.(match[4]) : undefined;
    if (!kind && !onclick) continue;
    const link = { type: "button", class: `defined ${kind}`, tabindex: -1, onclick };
    parts.push(
      text.slice(end, at),
      onclick ? html("button", link, match[0]) : html("span", kind, match[0]),
    );
    end = at + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** @param {string} text */
export function code(text) {
  return html("code", {}, text.length > MAX_LINE_LENGTH ? text : highlighted(text));
}

/**
 * A sentence in which backticks enclose code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((part, position) => (position % 2 ? code(part) : part));
}

/**
 * For each line, whether a comment is open at its start.
 * @param {string[]} lines
 */
export function openComments(lines) {
  let isOpen = false;
  return lines.map((line) => {
    const wasOpen = isOpen;
    if (wasOpen ? line.includes("*/") : line.includes("/*")) {
      const last =
        line
          .slice(wasOpen ? commentEnd(line) : 0)
          .match(TOKEN)
          ?.at(-1) ?? "";
      isOpen = last.startsWith("/*") && !last.slice(2).endsWith("*/");
    }
    return wasOpen;
  });
}

/** @param {string} text */
function commentEnd(text) {
  const at = text.indexOf("*/");
  return at < 0 ? text.length : at + 2;
}

/**
 * @param {RegExpExecArray} match
 * @param {string | undefined} following
 */
function tokenKind([, comment, string, directive, word], following) {
  if (comment) return "comment";
  if (string) return "string";
  if (directive || KEYWORDS.has(word)) return "keyword";
  if (!word) return "literal";
  if (TYPE_WORDS.has(word) || word.endsWith("_t")) return "type";
  return following === "(" ? "callee" : "";
}
