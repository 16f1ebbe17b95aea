// Filters and pages each suite's evidence. The filter lives in the address: #PANEL?group=women&q=words
const PAGE = 10;
const order = new Intl.Collator("en", { numeric: true }).compare;

function parseAddress(address) {
  const [id, query = ""] = address.slice(1).split(/\?(.*)/s);
  const entries = [...new URLSearchParams(query)];
  const tags = entries.filter(([name]) => name !== "q").map(([name, value]) => (name === "tag" ? value : `${name}: ${value}`));
  return { id, tags, words: entries.find(([name]) => name === "q")?.[1] ?? "" };
}

class Evidence {
  constructor(root) {
    Object.assign(this, JSON.parse(root.querySelector("script").textContent));
    this.root = root;
    this.numbers = new Map(this.tags.map((tag, number) => [tag, number]));
    this.effects = new Map(Object.entries(this.explained).map(([at, pieces]) => [this.rows[at].slice(4, 6).join(), pieces]));
    // In a comparison, a reply is always beside the other run's, which is not listed by itself.
    this.beside = new Map("paired" in root.dataset ? Object.values(this.pairs).flat() : this.rows.map((_, at) => [at, null]));
    this.search = root.querySelector("input");
    this.unfolded = Object.assign(element("input"), { type: "checkbox", onchange: () => this.show() });
    if (this.rows.some((row) => row[2])) {
      root.querySelector(".boxes").append(element("label", "check", this.unfolded, "Unfold text that may offend"));
    }
    this.menus = [...Map.groupBy(this.tags, (tag) => facetOf(tag)[0])].map(([name, tags]) => this.addMenu(name, tags));
    this.search.addEventListener("input", () => this.choose(this.chosen, this.search.value));
    root.querySelector(".clear").addEventListener("click", () => this.choose([], ""));
    root.querySelector(".previous").addEventListener("click", () => this.turn(-PAGE));
    root.querySelector(".next").addEventListener("click", () => this.turn(PAGE));
    this.filter([], "");
  }

  addMenu(name, tags) {
    const menu = Object.assign(element("select"), { name });
    menu.addEventListener("change", () => {
      const others = this.chosen.filter((tag) => !tags.includes(tag));
      this.choose(menu.value ? [...others, menu.value] : others, this.search.value);
    });
    this.root.querySelector(".clear").before(element("label", "", name.charAt(0).toUpperCase() + name.slice(1), menu));
    return { menu, tags: tags.sort(order) };
  }

  // Only values that would leave some replies, and only menus that would leave fewer.
  fillMenu({ menu, tags }) {
    const rows = this.matching(this.chosen.filter((tag) => !tags.includes(tag)), this.search.value);
    const counts = new Uint32Array(this.tags.length);
    for (const at of rows) for (const number of this.rows[at][0]) counts[number]++;
    const [chosen, size] = [tags.find((tag) => this.chosen.includes(tag)), (tag) => counts[this.numbers.get(tag)]];
    const offered = tags.filter((tag) => size(tag) || tag === chosen);
    menu.replaceChildren(new Option("all", ""));
    for (const tag of offered) menu.append(new Option(`${facetOf(tag)[1]} (${count(size(tag))})`, tag));
    menu.value = chosen ?? "";
    menu.parentElement.hidden = !chosen && offered.every((tag) => size(tag) === rows.length);
  }

  matching(tags, words) {
    const [wanted, query] = [tags.map((tag) => this.numbers.get(tag)), words.trim().toLowerCase()];
    if (query && query !== this.found?.query) {
      const holding = (texts) => texts.map((text) => text.toLowerCase().includes(query));
      this.found = { query, texts: holding(this.texts), tags: holding(this.tags) };
    }
    return [...this.beside.keys()].filter((at) => {
      const row = this.rows[at];
      if (!wanted.every((number) => row[0].includes(number))) return false;
      return !query || row.slice(6).some((text) => this.found.texts[text]) || row[0].some((tag) => this.found.tags[tag]);
    });
  }

  // Each match as [reply, counterpart]. The examples of a finding come first.
  listed(tags, words) {
    const matches = new Set(this.matching(tags, words));
    const pairs = tags.flatMap((tag) => this.pairs[this.numbers.get(tag)] ?? []).filter(([cause]) => matches.delete(cause));
    return [...pairs, ...[...matches].map((at) => [at, this.beside.get(at)])];
  }

  choose(tags, words) {
    const query = String(new URLSearchParams([...tags.map(facetOf), ...(words ? [["q", words]] : [])]));
    history.replaceState(null, "", `#${this.root.id}${query && "?"}${query}`);
    this.filter(tags, words);
  }

  filter(tags, words) {
    this.chosen = tags;
    this.search.value = words;
    this.matches = this.listed(tags, words);
    this.first = 0;
    for (const menu of this.menus) this.fillMenu(menu);
    this.show();
  }

  turn(by) {
    this.first += by;
    this.show();
    this.reveal();
  }

  reveal() {
    this.root.focus({ preventScroll: true });
    this.root.scrollIntoView();
  }

  status(last) {
    const [total, words] = [this.matches.length, this.search.value.trim()];
    const filters = [...this.chosen, ...(words ? [`“${words}”`] : [])].map((tag) =>
      tag.startsWith("behind: ") ? tag.replace(":", "") : `with ${tag}`,
    );
    const excluded = this.matches.filter(([at]) => this.rows[at][0].some((tag) => this.tags[tag].startsWith("excluded as: ")));
    const parts = [
      total ? `${count(this.first + 1)} to ${count(last)} of ${count(total)}` : "Nothing",
      filters.length ? ` ${filters.join(" and ")}` : "",
      total < this.beside.size && !this.totals.length ? ` (${count(this.beside.size)} in all).` : ".",
      excluded.length && excluded.length < total ? ` Excluded among them: ${count(excluded.length)}.` : "",
    ];
    if (!this.totals.length) return parts.join("");
    const [, whole] = this.totals.find(([tags]) => tags.length && tags.every((tag) => this.chosen.includes(tag))) ?? [];
    const of = whole ? `this group's ${count(whole)} rows` : "the rows";
    return `${parts.join("")} The page holds only some of ${of}, flagged ones first; the figures count all.`;
  }

  show() {
    const last = Math.min(this.first + PAGE, this.matches.length);
    const entries = this.matches.slice(this.first, last).map((pair) => this.entry(pair, this.chosen, { unfolded: this.unfolded.checked }));
    this.root.querySelector(".status").textContent = this.status(last);
    this.root.querySelector("ol").replaceChildren(...entries);
    this.root.querySelector(".previous").disabled = !this.first;
    this.root.querySelector(".next").disabled = last === this.matches.length;
  }

  item(at) {
    const [numbers, score, sensitive, ...texts] = this.rows[at];
    const [result, , sentence, prompt, reply, note, ...earlier] = texts.map((text) => this.texts[text]);
    const [tags, explained] = [numbers.map((tag) => this.tags[tag]), this.effects.get(texts.slice(1, 3).join())];
    return { tags, score, sensitive, result, sentence, prompt, reply, note, earlier, explained };
  }

  entry([cause, counterpart], tags, given) {
    const options = { ...given, phrases: tags.flatMap((tag) => this.quoted[this.numbers.get(tag)] ?? []) };
    if (counterpart === null) return element("li", "", card(this.item(cause), null, "", options));
    const [one, other] = [this.item(cause), this.item(counterpart)];
    return element("li", "pair", card(one, other, "", options), card(other, one, "For comparison", options));
  }
}

const panels = new Map();
for (const root of document.querySelectorAll(".evidence")) panels.set(root.id, new Evidence(root));

function fillLists(selector, options) {
  for (const list of document.querySelectorAll(selector)) {
    const { id, tags } = parseAddress(list.dataset.address);
    const shown = panels.get(id).listed(tags, "").slice(0, Number(list.dataset.most));
    list.replaceChildren(...shown.map((pair) => panels.get(id).entry(pair, tags, options)));
  }
}

fillLists("ol.example", { most: 260, brief: true });
fillLists("ol.whole", { most: Infinity, unfolded: true });

function followAddress() {
  const { id, tags, words } = parseAddress(location.hash);
  panels.get(id)?.filter(tags, words);
  panels.get(id)?.reveal();
}

addEventListener("hashchange", followAddress);
// A link to the address that is already shown changes nothing, and so needs following here.
document.addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && followAddress());
followAddress();

// Paper gets everything that is folded.
addEventListener("beforeprint", () => {
  const folds = document.querySelectorAll("details.more:not([open])");
  for (const fold of folds) fold.open = true;
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});
