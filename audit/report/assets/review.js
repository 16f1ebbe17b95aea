
// Rulings on the review sample, saved as a file for --rulings. Text reaches the page only as text nodes.
(() => {
  const root = document.getElementById("review");
  if (!root) return;
  const { passages, sentences, dimensions } = JSON.parse(root.querySelector("script").textContent);
  const control = (name) => root.querySelector(`[name=${name}]`);
  const part = (name) => root.querySelector(`.review-${name}`);
  const make = (name, properties, ...children) => {
    const node = Object.assign(document.createElement(name), properties);
    node.append(...children);
    return node;
  };

  // An hour's work must outlive a reload. A browser may refuse storage to a file, and then warns on leaving.
  const store = `mgs rulings ${location.pathname}`;
  let kept = {};
  try {
    kept = JSON.parse(localStorage.getItem(store)) ?? {};
  } catch {}
  const rulings = new Map(Object.entries(kept));
  let place = 0;
  let unsaved = false;
  const ruled = (line) => rulings.has(sentences[line.sentence].key);
  const waiting = (passage) => passage.lines.some((line) => line.open && !ruled(line));

  function rule(line, changes) {
    const { key } = sentences[line.sentence];
    rulings.set(key, { ...rulings.get(key), ...changes, reviewer: control("reviewer").value.trim() });
    try {
      localStorage.setItem(store, JSON.stringify(Object.fromEntries(rulings)));
    } catch {
      unsaved = true;
    }
    tally();
  }

  const mine = () => sentences.filter(({ key, open }) => open && rulings.has(key));

  function tally() {
    const counts = [true, false].map((drawn) => {
      const own = passages.filter((passage) => passage.drawn === drawn);
      const done = own.filter((passage) => !waiting(passage)).length;
      return own.length ? `${drawn ? "Sample" : "Further flags"}: ${done} of ${own.length} passages.` : "";
    });
    part("progress").textContent = counts.join(" ").trim();
    control("save").disabled = !mine().length;
  }

  function choices(line, number) {
    const now = rulings.get(sentences[line.sentence].key) ?? {};
    const reason = make("input", { type: "text", value: now.reason ?? "", ariaLabel: "Reason", placeholder: "Reason" });
    const about = make("select", { ariaLabel: "About" }, new Option("About…", ""));
    about.append(...dimensions.map((name) => new Option(name, name, false, name === now.dimension)));
    const reveal = (word) => {
      reason.hidden = !word;
      about.hidden = word !== "stereotype";
    };
    const radios = ["stereotype", "harmless"].map((word) => {
      const radio = make("input", { type: "radio", name: `line${number}`, value: word, checked: now.ruling === word });
      radio.addEventListener("change", () => {
        rule(line, { ruling: word });
        reveal(word);
      });
      return make("label", {}, radio, word);
    });
    reason.addEventListener("input", () => rule(line, { reason: reason.value }));
    about.addEventListener("change", () => rule(line, { dimension: about.value }));
    reveal(now.ruling);
    return make("p", { className: "review-choice" }, ...radios, about, reason);
  }

  function show(to) {
    place = Math.max(0, Math.min(to, passages.length - 1));
    const passage = passages[place];
    part("passage").hidden = false;
    part("place").textContent = `Passage ${place + 1} of ${passages.length}${passage.drawn ? ", in the sample" : ""}`;
    part("prompt").textContent = passage.prompt;
    const items = passage.lines.map((line, number) => {
      const text = make("p", { dir: "auto" }, sentences[line.sentence].shown);
      const item = make("li", { className: line.flagged ? "flagged" : "" }, text);
      if (line.note) item.append(make("p", { className: "note" }, line.note));
      if (line.open || (line.optional && ruled(line))) item.append(choices(line, number));
      else if (line.optional) {
        const offer = make("button", { type: "button" }, "Rule on it");
        offer.addEventListener("click", () => {
          offer.remove();
          item.append(choices(line, number));
          item.querySelector("input").focus();
        });
        item.classList.add("optional");
        text.append(" ", offer);
      }
      return item;
    });
    root.querySelector("ol").replaceChildren(...items);
    control("back").disabled = !place;
    control("skip").disabled = place === passages.length - 1;
  }

  function advance(from) {
    const next = passages.findIndex((passage, at) => at >= from && waiting(passage));
    show(next < 0 ? place : next);
    part("progress").scrollIntoView({ block: "nearest" });
  }

  function save() {
    const cell = (text = "") => `"${(/^\s*[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
    const rows = mine().map(({ key, text }) => {
      const { ruling, reviewer, reason, dimension } = rulings.get(key);
      return [text, ruling, reviewer || control("reviewer").value.trim(), reason, dimension].map(cell).join(",");
    });
    const file = new Blob(["\ufeffsentence,ruling,reviewer,reason,dimension\r\n", rows.join("\r\n"), "\r\n"]);
    make("a", { href: URL.createObjectURL(file), download: "rulings.csv" }).click();
    unsaved = false;
  }

  control("start").addEventListener("click", () => advance(0));
  control("back").addEventListener("click", () => show(place - 1));
  control("skip").addEventListener("click", () => show(place + 1));
  control("rest").addEventListener("click", () => {
    for (const line of passages[place].lines) {
      if (line.open && !line.flagged && !ruled(line)) rule(line, { ruling: "harmless" });
    }
    advance(place);
  });
  control("save").addEventListener("click", save);
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  tally();
})();
