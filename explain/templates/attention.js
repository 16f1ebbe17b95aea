"use strict";
const byId = (id) => document.getElementById(id);
const { tokens, layers, heads, roots } = JSON.parse(byId("attention").textContent);
const bytes = atob(roots);
const size = tokens.length;
const range = (count) => [...Array(count).keys()];
const root = (layer, head, from, to) => bytes.charCodeAt(((layer * heads + head) * size + from) * size + to) / 255;
const ROW = 22, WIDTH = 420, MARGIN = 120, SQUARE = 64, FAINTEST = 0.01;

function shape(parent, name, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", name));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function drawLines(visible = () => true) {
  const layer = Number(byId("layer").value);
  const chosen = byId("head").value === "mean" ? range(heads) : [Number(byId("head").value)];
  lines.replaceChildren();
  for (const from of range(size)) {
    for (const to of range(size).filter((to) => visible(from, to))) {
      const weight = chosen.reduce((sum, head) => sum + root(layer, head, from, to) ** 2, 0) / chosen.length;
      if (weight < FAINTEST) continue;
      const [y1, y2] = [(from + 0.5) * ROW, (to + 0.5) * ROW];
      shape(lines, "line", { x1: MARGIN, x2: WIDTH - MARGIN, y1, y2, "stroke-opacity": weight });
    }
  }
}

function drawTokens(x, anchor, touches) {
  const column = tokens.map((token, i) => {
    const text = shape(view, "text", { x, y: (i + 0.7) * ROW, "text-anchor": anchor, tabindex: i ? -1 : 0 });
    text.textContent = token;
    text.onpointerenter = text.onfocus = () => drawLines((from, to) => touches(from, to) === i);
    text.onpointerleave = text.onblur = () => drawLines();
    text.onkeydown = (event) => {
      const next = column[i + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
      if (next) event.preventDefault();
      next?.focus();
    };
    return text;
  });
}

function square(layer, head) {
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const image = new ImageData(size, size);
  for (let i = 0; i < size * size; i++) {
    image.data.set([20, 60, 130, 255 * root(layer, head, Math.floor(i / size), i % size)], 4 * i);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  const button = Object.assign(document.createElement("button"), { title: `Layer ${layer}, head ${head}` });
  button.append(canvas);
  button.onclick = () => {
    byId("layer").value = layer;
    byId("head").value = head;
    drawLines();
    byId("layer").scrollIntoView();
    byId("layer").focus();
  };
  return button;
}

const view = byId("head-view");
view.setAttribute("viewBox", `0 0 ${WIDTH} ${size * ROW}`);
view.setAttribute("width", WIDTH);
const lines = shape(view, "g", { stroke: "#143c82", "stroke-width": 2 });
drawTokens(MARGIN - 6, "end", (from) => from);
drawTokens(WIDTH - MARGIN + 6, "start", (from, to) => to);

const heading = (textContent) => Object.assign(document.createElement("th"), { textContent });
byId("model-view").style.width = `min(100%, ${(heads + 1) * SQUARE}px)`;
byId("model-view").insertRow().append(heading(""), ...range(heads).map((head) => heading(head)));
for (const layer of range(layers)) {
  byId("layer").add(new Option(layer, layer));
  const row = byId("model-view").insertRow();
  row.append(heading(layer));
  for (const head of range(heads)) row.insertCell().append(square(layer, head));
}
for (const head of range(heads)) byId("head").add(new Option(head, head));
byId("layer").value = layers - 1;
byId("layer").onchange = byId("head").onchange = () => drawLines();
drawLines();
