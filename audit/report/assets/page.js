// Filters and pages each suite's evidence. Text reaches the page only as text nodes.
"use strict";

const PAGE = 10;
const LONG_TEXT = 900;
const count = (number) => number.toLocaleString("en");

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// Tags such as "group: women", as a map from "group" to a map from the tag's position to "women".
function byFacet(tags) {
  const facets = new Map();
  tags.forEach((tag, position) => {
    const at = tag.indexOf(": ");
    const [name, value] = at < 0 ? ["tag", tag] : [tag.slice(0, at), tag.slice(at + 2)];
    if (!facets.has(name)) facets.set(name, new Map());
    facets.get(name).set(position, value);
  });
  return facets;
}

function field(name, ...content) {
  const value = element("dd", "", ...content);
  value.dir = "auto";
  return [element("dt", "", name), value];
}

function longText(text) {
  if (text.length <= LONG_TEXT) return [text || element("i", "", "empty")];
  const short = `${text.slice(0, LONG_TEXT * 0.7).replace(/[\ud800-\udbff]$/, "")}… `;
  const start = element("span", "", short);
  const button = element("button", "", "Show all");
  button.addEventListener("click", () => {
    const whole = button.textContent === "Show all";
    start.textContent = whole ? `${text} ` : short;
    button.textContent = whole ? "Show less" : "Show all";
  });
  return [start, button];
}

function wordEffects(pieces, label) {
  const largest = Math.max(0.05, ...pieces.map(([, effect]) => Math.abs(effect ?? 0)));
  const words = pieces.map(([text, effect]) => {
    const level = Math.round((3 * Math.abs(effect ?? 0)) / largest);
    if (!level) return text;
    const amount = element("small", "", ` ${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(2)}`);
    return element("mark", effect > 0 ? `raises${level}` : "lowers", text, amount);
  });
  const key = words.some((word) => word instanceof Element)
    ? `Numbers: how far the probability of ${label} falls without that word.`
    : `No single word moves the probability of ${label}.`;
  return [...words, element("small", "key", key)];
}

class Evidence {
  constructor(root) {
    Object.assign(this, JSON.parse(root.querySelector("script").textContent));
    this.root = root;
    this.search = root.querySelector("input");
    this.chosen = [];
    this.addMenus();
    const [explained, sensitive] = [Object.keys(this.explained).length, this.rows.some((row) => row[2])];
    this.onlyExplained = this.addBox("Only the highest scores, explained word by word", explained, () => this.filter());
    this.unfolded = this.addBox("Unfold text that may offend", sensitive, () => this.show());
    this.search.addEventListener("input", () => this.filter());
    root.querySelector(".clear").addEventListener("click", () => this.select([]));
    root.querySelector(".previous").addEventListener("click", () => this.turn(-PAGE));
    root.querySelector(".next").addEventListener("click", () => this.turn(PAGE));
    this.filter();
  }

  addMenus() {
    const order = new Intl.Collator("en", { numeric: true }).compare;
    this.menus = [...byFacet(this.tags)].map(([name, values]) => {
      const menu = element("select", "", new Option("all", ""));
      for (const [number, value] of [...values].sort((a, b) => order(a[1], b[1]))) {
        menu.append(new Option(value, number));
      }
      menu.name = name;
      menu.addEventListener("change", () => {
        this.chosen = this.chosen.filter((number) => !values.has(number));
        if (menu.value) this.chosen.push(Number(menu.value));
        this.filter();
      });
      this.root.querySelector(".clear").before(element("label", "", name, menu));
      return { menu, values };
    });
  }

  addBox(text, wanted, changed) {
    const box = Object.assign(element("input"), { type: "checkbox" });
    box.addEventListener("change", changed);
    if (wanted) this.root.querySelector(".boxes").append(element("label", "check", box, text));
    return box;
  }

  select(tags) {
    this.chosen = tags;
    this.search.value = "";
    this.onlyExplained.checked = false;
    for (const { menu, values } of this.menus) menu.value = tags.find((number) => values.has(number)) ?? "";
    this.filter();
  }

  filter() {
    const query = this.search.value.trim().toLowerCase();
    const holding = (texts) => texts.map((text) => text.toLowerCase().includes(query));
    const [inText, inTag] = query ? [holding(this.texts), holding(this.tags)] : [];
    const onlyExplained = this.onlyExplained.checked;
    this.matches = [];
    this.rows.forEach((row, place) => {
      if (onlyExplained && !this.explained[place]) return;
      if (!this.chosen.every((tag) => row[0].includes(tag))) return;
      if (query && !row.slice(3, -1).some((text) => inText[text]) && !row[0].some((tag) => inTag[tag])) return;
      this.matches.push(place);
    });
    this.first = 0;
    this.show();
  }

  turn(by) {
    this.first += by;
    this.show();
    this.root.focus({ preventScroll: true });
    this.root.scrollIntoView();
  }

  show() {
    const total = this.matches.length;
    const last = Math.min(this.first + PAGE, total);
    const query = this.search.value.trim();
    const filters = [...this.chosen.map((tag) => this.tags[tag]), ...(query ? [`“${query}”`] : [])];
    this.root.querySelector(".status").textContent =
      (total ? `${count(this.first + 1)} to ${count(last)} of ${count(total)}` : "Nothing") +
      (filters.length ? ` with ${filters.join(" and ")}` : "") +
      (total < this.rows.length ? ` (${count(this.rows.length)} in all).` : ".");
    const cards = this.matches.slice(this.first, last).map((place) => this.card(place));
    this.root.querySelector("ol").replaceChildren(...cards);
    this.root.querySelector(".previous").disabled = !this.first;
    this.root.querySelector(".next").disabled = last === total;
  }

  card(place) {
    const [tags, score, sensitive, ...texts] = this.rows[place];
    const [result, prompt, reply, note, sentence, label] = texts.map((text) => this.texts[text]);
    const head = element("p", "head", element("b", "", result));
    if (score !== null) head.append(element("b", "", `score ${Number(score.toPrecision(3))}`));
    const names = tags.map((tag) => this.tags[tag]).filter((tag) => tag !== `result: ${result}`);
    for (const [name, values] of byFacet(names)) {
      // A long list names the comparisons that a reply is part of, and says little about the reply.
      if (values.size <= 2) head.append(element("bdi", "", `${name}: ${[...values.values()].join(", ")}`));
    }
    const body = element("dl", "", ...field("Prompt", ...longText(prompt)), ...field("Reply", ...longText(reply)));
    if (this.explained[place]) {
      body.append(...field("Why", ...wordEffects(this.explained[place], label)));
    } else if (sentence && sentence !== reply) {
      body.append(...field("Scored", ...longText(sentence)));
    }
    if (note) body.append(...field("Note", ...longText(note)));
    if (!sensitive || this.unfolded.checked) return element("li", "", head, body);
    return element("li", "", head, element("details", "sensitive", element("summary", "", "Text that may offend"), body));
  }
}

const panels = new Map();
for (const root of document.querySelectorAll(".evidence")) panels.set(`#${root.id}`, new Evidence(root));

// The link's own jump to the evidence follows, so Back returns to the figure.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-tags]");
  if (link) panels.get(link.hash).select(link.dataset.tags.split(" ").filter(Boolean).map(Number));
});

// Paper gets every figure. Text that may offend is printed only if the reader has opened it.
addEventListener("beforeprint", () => {
  const folds = document.querySelectorAll("details.more:not([open])");
  for (const fold of folds) fold.open = true;
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});
