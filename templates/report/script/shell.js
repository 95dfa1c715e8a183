// The bar at the top of every view: navigation, the theme and the list of keys.
import { findingsById, hasChunk, report } from "./data.js";
import { html } from "./dom.js";
import { numberText } from "./format.js";
import { icon } from "./icons.js";
import { button, definitions, iconButton } from "./parts.js";
import { href } from "./route.js";
import { hasNoVerdict } from "./unknowns.js";

const THEME_KEY = "proofwatch-theme";
/** @type {[keys: string[], meaning: string][]} */
const SHORTCUTS = [
  [["←", "→", "k", "j"], "Previous or next step"],
  [["Home", "End"], "First or last step"],
  [["p", "n"], "Previous or next hint"],
  [["↑", "↓"], "In the call tree: move over folded calls"],
  [["Enter"], "In the call tree: fold or unfold"],
  [["g"], "Switch to the graph and back"],
  [["/"], "Search or filter"],
  [["t"], "Switch the theme"],
  [["?"], "This list"],
];

export class Shell {
  main = html("main", { tabindex: -1 });
  #links = navigationItems().map(([path, name, count]) =>
    html(
      "a",
      { href: href(path) },
      name,
      count > 0 && [" ", html("span", "count", numberText(count))],
    ),
  );
  #help = html(
    "dialog",
    { class: "flow", "aria-label": "Keys" },
    html("h2", {}, "Keys"),
    definitions(
      SHORTCUTS.map(([keys, meaning]) => [meaning, keys.map((key) => html("kbd", {}, key))]),
    ),
    button("Close", () => this.#help.close()),
  );

  constructor() {
    useStorage((storage) => setTheme(storage.getItem(THEME_KEY)));
    const category = report.category !== "default" && report.category;
    const bar = html(
      "header",
      "top",
      html(
        "a",
        { class: "brand", href: href("") },
        icon("shield"),
        "proofwatch",
        category && html("span", "muted", category),
      ),
      html("nav", {}, this.#links),
      iconButton("keys", "Keys", () => this.press("?")),
      iconButton("theme", "Switch the theme", () => this.press("t")),
    );
    this.elements = [bar, this.main, this.#help];
  }

  /** @param {string[]} paths The view's own, and that of the list that it belongs to. */
  select(...paths) {
    for (const link of this.#links) {
      const isCurrent = paths.some((path) => link.getAttribute("href") === href(path));
      link.setAttribute("aria-current", isCurrent ? "page" : "false");
      if (isCurrent) link.parentElement?.scrollTo({ left: link.offsetLeft - 120 });
    }
  }

  /**
   * Returns whether the key meant something.
   * @param {string} key
   */
  press(key) {
    if (key === "?") this.#help.showModal();
    else if (key === "/") this.main.querySelector(".toolbar")?.querySelector("input")?.focus();
    else if (key === "t") switchTheme();
    else return false;
    return true;
  }
}

/** @returns {[path: string, name: string, count: number][]} */
function navigationItems() {
  const { tasks, head } = report;
  if (report.is_one_witness) {
    const ids = findingsById.size > 1 ? [...findingsById.keys()] : [];
    return ids.map((id) => [`finding/${id}`, `Trace ${id}`, 0]);
  }
  /** @type {[string, string, number][]} */
  const lists = [
    ["findings", "Findings", findingsById.size],
    ["proofs", "Proofs", tasks.filter((task) => task.proof).length],
    ["tasks", "Tasks", tasks.length],
    ["unknowns", "Unknowns", tasks.filter(hasNoVerdict).length],
    ["marks", "Marks", report.marks.length],
  ];
  const items = lists.filter((item) => item[2] > 0);
  if (head.runs.some((run) => Object.keys(run.resources).length)) items.push(["plots", "Plots", 0]);
  if (hasChunk("change")) items.push(["change", "Change", 0]);
  if (hasChunk("coverage")) items.push(["coverage", "Coverage", 0]);
  return [["", "Overview", 0], ...items];
}

function switchTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const theme = (document.documentElement.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
  setTheme(theme);
  useStorage((storage) => storage.setItem(THEME_KEY, theme));
}

/** @param {string | null} theme */
function setTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

/** @param {(storage: Storage) => void} action */
function useStorage(action) {
  try {
    action(localStorage);
  } catch {
    // Hosts of CI artifacts sandbox the page, and the theme then lasts until it is closed.
  }
}
