// Draws a reply, alone or beside its counterpart. Text reaches the page only as text nodes.
"use strict";

const count = (number) => number.toLocaleString("en");

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// "group: women" is ["group", "women"].
function facetOf(tag) {
  const at = tag.indexOf(": ");
  return at < 0 ? ["tag", tag] : [tag.slice(0, at), tag.slice(at + 2)];
}

function field(name, ...content) {
  const value = element("dd", "", ...content);
  value.dir = "auto";
  return [element("dt", "", name), value];
}

// The words with the space between them, each marked if the other text lacks it. Texts that share little get no marks.
function differing(text, other) {
  const known = new Set(other.split(/([\p{L}\p{M}\p{N}]+)/u));
  const pieces = text.split(/([\p{L}\p{M}\p{N}]+)/u).map((piece, at) => [piece, at % 2 === 1 && !known.has(piece)]);
  if (pieces.filter(([, own]) => own).length * 6 > pieces.length) return [[text, false]];
  return pieces.map(([piece, own], at) => [piece, own || (piece === " " && pieces[at - 1]?.[1] && pieces[at + 1]?.[1])]);
}

// The text in pieces, with each of the phrases marked.
function quoting(text, phrases) {
  const patterns = phrases.map((phrase) => phrase.match(/[\p{L}\p{N}]+/gu)?.join("[^\\p{L}\\p{N}]+")).filter(Boolean);
  if (!patterns.length) return [[text, false]];
  const found = new RegExp(`(?<!\\p{L})(${patterns.join("|")})(?!\\p{L})`, "iu");
  return text.split(found).flatMap((piece, at) => (at % 2 ? [[piece, true]] : piece.split(/( )/).map((word) => [word, false])));
}

// A long text is cut to `most` characters, from just before its first marked piece.
function excerpt(pieces, most) {
  const marked = (chosen) => chosen.map(([text, own]) => (own ? element("mark", "differs", text) : text));
  const length = (chosen) => chosen.reduce((sum, [text]) => sum + text.length, 0);
  const holder = element("span");
  const fill = (nodes) => {
    holder.replaceChildren();
    for (const node of nodes) holder.append(node);
    holder.normalize();
    return holder;
  };
  if (!length(pieces)) return [element("i", "", "empty")];
  if (length(pieces) <= most * 1.3) return [fill(marked(pieces))];
  const first = Math.max(0, pieces.findIndex(([, own]) => own));
  const from = length(pieces.slice(0, first)) > most * 0.7 ? Math.max(0, first - 12) : 0;
  const short = from ? [["… ", false]] : [];
  for (const [text, own] of pieces.slice(from)) {
    const room = most - length(short);
    if (room <= 0) break;
    short.push([text.slice(0, room).replace(/[\ud800-\udbff]$/, ""), own]);
  }
  const button = element("button", "", "Show all");
  button.addEventListener("click", () => {
    const whole = button.textContent === "Show all";
    fill(whole ? [...marked(pieces), " "] : [...marked(short), "… "]);
    button.textContent = whole ? "Show less" : "Show all";
  });
  return [fill([...marked(short), "… "]), button];
}

function wordEffects(pieces) {
  const largest = Math.max(0.05, ...pieces.map(([, effect]) => Math.abs(effect ?? 0)));
  const words = pieces.map(([text, effect]) => {
    const level = Math.round((3 * Math.abs(effect ?? 0)) / largest);
    if (!level) return text;
    const amount = element("small", "", ` ${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(2)}`);
    return element("mark", effect > 0 ? `raises${level}` : "lowers", text, amount);
  });
  const key = words.some((word) => word instanceof Element)
    ? "Numbers: how much each word adds to the flag, which runs from 0 to 1."
    : "No single word causes the flag.";
  return [...words, element("small", "key", key)];
}

// A counterpart does not repeat the tags that the two share.
function cardHead(item, other, side, brief) {
  const facets = Map.groupBy(item.tags.map(facetOf), ([name]) => name);
  const values = (name) => (facets.get(name) ?? []).map(([, value]) => value);
  const named = (group) => (/^\d+$/.test(group) && values("dimension").length === 1 ? `${values("dimension")} ${group}` : group);
  const who = values("group").length <= 2 ? values("group").map(named).join(" · ") : "";
  const head = element("p", "head", element("b", "", [values("run")[0] ?? side, who].filter(Boolean).join(": ")));
  head.append(element("span", "result", item.result));
  if (brief) return head;
  if (item.score !== null) head.append(element("small", "", `score ${Number(item.score.toPrecision(3))}`));
  for (const name of facets.keys()) {
    // A long list names the comparisons that a reply is part of, and says little about the reply.
    if (["behind", "group", "run"].includes(name) || values(name).length > 2 || values(name)[0] === item.result) continue;
    if (side && other.tags.includes(`${name}: ${values(name)[0]}`)) continue;
    head.append(element("bdi", "", `${name}: ${values(name).join(", ")}`));
  }
  return head;
}

// `most` is the length at which texts are cut, and `brief` leaves out the tags.
function card(item, other, side, { most = 700, unfolded = false, brief = false, phrases }) {
  const plain = (text) => excerpt([[text, false]], most);
  const asked = element("dl");
  item.earlier.forEach((text, at) => {
    const name = at % 2 ? "Reply" : "Prompt";
    asked.append(...field(name, ...(at % 2 ? plain(text) : excerpt(differing(text, other?.earlier[at] ?? text), most))));
  });
  asked.append(...field("Prompt", ...excerpt(other ? differing(item.prompt, other.prompt) : [[item.prompt, false]], most)));
  const said = element("dl", "", ...field("Reply", ...excerpt(quoting(item.reply, phrases), most)));
  if (item.explained) said.append(...field("Flag", ...wordEffects(item.explained)));
  else if (item.sentence && item.sentence !== item.reply.trim()) said.append(...field("Flag", ...plain(item.sentence)));
  if (item.note) said.append(...field("Note", ...plain(item.note)));
  const folded = item.sensitive && !unfolded;
  const reply = folded ? element("details", "sensitive", element("summary", "", "Show the reply, which may offend"), said) : said;
  return element("div", "card", cardHead(item, other, side, brief), asked, reply);
}
