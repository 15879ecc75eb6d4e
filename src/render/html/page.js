"use strict";
// Text from the transcript only ever becomes a text node.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const SVG = "http://www.w3.org/2000/svg";

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

const tokens = new Intl.NumberFormat("en", { notation: "compact" }).format;
const dollars = (amount) =>
  "$" + amount.toFixed(amount >= 0.1 || amount === 0 ? 2 : amount >= 0.01 ? 3 : 4);
const score = (value) => String(Number(value.toPrecision(3)));
const colour = (layer) => (layer === null ? "#d6c7a8" : `var(--layer${layer})`);

function tip(event, text) {
  const box = $("tip");
  box.hidden = !text;
  box.textContent = text;
  const flips = event.clientX + box.offsetWidth + 30 > innerWidth;
  box.style.left = Math.max(0, flips ? event.clientX - box.offsetWidth - 14 : event.clientX + 14) + "px";
  box.style.top = Math.min(event.clientY + 14, innerHeight - box.offsetHeight - 8) + "px";
}

// Draws axes for `xs` and for 0 to `peak`, wires up hovering, and returns the two scales.
function frame(svg, height, xs, peak, format, noun, describe) {
  svg.replaceChildren();
  svg.setAttribute("height", xs.length ? height : 30);
  if (!xs.length) return void add(svg, "text", { y: 18 }, "The log has nothing to draw here.");
  const width = svg.clientWidth, left = 56, right = width - 14, top = 10, bottom = height - 24;
  const unit = 10 ** Math.floor(Math.log10((peak || 1) / 5));
  const step = unit * [1, 2, 5, 10].find((multiple) => unit * multiple * 5 >= (peak || 1));
  const steps = Math.ceil((peak || 1) / step), first = xs[0], span = xs.at(-1) - first;
  const x = (at) => left + (right - left) * (span ? (at - first) / span : 0.5);
  const y = (value) => bottom - ((bottom - top) * value) / (steps * step);
  for (let n = 0; n <= steps; n++) {
    add(svg, "line", { class: "grid", x1: left, x2: right, y1: y(n * step), y2: y(n * step) });
    add(svg, "text", { x: left - 8, y: y(n * step) + 4, "text-anchor": "end" }, format(n * step));
  }
  for (const at of new Set([0, 1, 2, 3, 4].map((n) => first + Math.round((span * n) / 4)))) {
    const anchor = at === first ? "start" : at === first + span ? "end" : "middle";
    add(svg, "text", { x: x(at), y: height - 6, "text-anchor": anchor }, at === first ? `${noun} ${at}` : at);
  }
  const cursor = document.createElementNS(SVG, "line");
  svg.onpointermove = (event) => {
    const distance = (at) => Math.abs(x(at) - event.clientX + svg.getBoundingClientRect().left);
    const nearest = xs.reduce((best, at, index) => (distance(at) < distance(xs[best]) ? index : best), 0);
    const place = { class: "cursor", x1: x(xs[nearest]), x2: x(xs[nearest]), y1: top, y2: bottom };
    for (const [name, value] of Object.entries(place)) svg.appendChild(cursor).setAttribute(name, value);
    tip(event, describe(nearest));
  };
  svg.onpointerleave = (event) => (cursor.remove(), tip(event, ""));
  const limit = (value, label) => {
    add(svg, "line", { class: "limit", x1: left, x2: right, y1: y(value), y2: y(value) });
    add(svg, "text", { x: left + 6, y: y(value) + 14 }, label);
  };
  return { x, y, top, bottom, limit, half: span ? 0 : (right - left) / 4 };
}

function growth() {
  const svg = $("growth"), strata = data.strata, peak = Math.max(0, ...strata.map((s) => s.tokens));
  const showsTrigger = data.compact_at !== null && data.compact_at <= 1.6 * peak;
  const describe = (index) => {
    const s = strata[index];
    const parts = data.layers.map((name, layer) => s.layers[layer] && `${name}: ~${tokens(s.layers[layer])}`);
    const marks = [data.compaction_turns.includes(s.turn) && "After a compaction", data.miss_turns.includes(s.turn) && "Cache miss"];
    return [`Turn ${s.turn}, line ${s.line}: ${s.tokens.toLocaleString("en")} tokens`, ...parts.reverse(), ...marks].filter(Boolean).join("\n");
  };
  const chart = frame(svg, 300, strata.map((s) => s.turn), showsTrigger ? Math.max(peak, data.compact_at) : peak, tokens, "turn", describe);
  if (!chart) return;
  const { x, y, top, bottom, half } = chart;
  for (let layer = data.layers.length - 1; layer >= 0; layer--) {
    const height = (s) => y(s.layers.slice(0, layer + 1).reduce((a, b) => a + b));
    const edge = strata.map((s) => `L${x(s.turn) - half},${height(s)}h${2 * half}`).join("");
    add(svg, "path", { d: `M${x(strata[0].turn) - half},${bottom}${edge}V${bottom}Z`, fill: colour(layer) });
  }
  for (const turn of data.compaction_turns) add(svg, "line", { class: "mark", x1: x(turn), x2: x(turn), y1: top, y2: bottom });
  for (const turn of data.miss_turns) add(svg, "path", { class: "miss", d: `M${x(turn) - 5},${top - 8}h10l-5,9Z` });
  if (showsTrigger) chart.limit(data.compact_at, `limit, ~${tokens(data.compact_at)}`);
}

function curve(id, points, format, noun, threshold = 0) {
  const svg = $(id), peak = Math.max(threshold && 1, ...points.map((point) => point[1]));
  const describe = (index) => `${noun} ${points[index][0]}: ${format(points[index][1])}`;
  const chart = frame(svg, 190, points.map((point) => point[0]), peak, format, noun, describe);
  if (!chart) return;
  const places = points.map(([at, value]) => [chart.x(at), chart.y(value)]);
  add(svg, "polyline", { class: "curve", points: places.join(" ") });
  if (places.length < 30) for (const [cx, cy] of places) add(svg, "circle", { class: "dot", cx, cy, r: 3 });
  if (threshold) chart.limit(threshold, "threshold");
}

// Without prices, the widths are tokens.
function flame(roots) {
  const weight = (node) => (data.is_priced ? node.cost_usd : node.tokens);
  const draw = (parent, nodes, whole) => {
    const row = add(parent, "div", { class: "flames" });
    for (const node of nodes.filter((each) => weight(each) > 0)) {
      const box = add(row, "div", { class: "flame", style: `width:${(100 * weight(node)) / whole}%` });
      const amount = "~" + (data.is_priced ? dollars(node.cost_usd) : tokens(node.tokens));
      const bar = add(box, "span", { style: `background:${colour(node.layer)}` }, `${node.name} ${amount}`);
      bar.onpointermove = (event) => tip(event, `${node.name}\n${amount}` + (node.tokens ? `, ~${tokens(node.tokens)} tokens` : ""));
      bar.onpointerleave = (event) => tip(event, "");
      bar.onclick = () => flame(roots.length === 1 && roots[0] === node ? data.flame : [node]);
      draw(box, node.children, weight(node));
    }
  };
  $("flame").replaceChildren();
  draw($("flame"), roots, roots.reduce((sum, node) => sum + weight(node), 0));
}

function table(parent, { columns, rows, bars, omitted }) {
  if (!rows.length) return void add(parent, "p", { class: "faint" }, "None.");
  const body = add(parent, "table"), align = (column) => (columns[column].startsWith(">") ? { class: "right" } : {});
  const head = add(body, "tr"), longest = Math.max(...bars.map(Math.abs));
  columns.forEach((title, column) => add(head, "th", align(column), title.replace(/^[>*]/, "")));
  if (longest) add(head, "th");
  rows.forEach((cells, index) => {
    const row = add(body, "tr"), style = `width:${(100 * Math.abs(bars[index])) / longest}%`;
    cells.forEach((cell, column) => add(row, "td", align(column), cell));
    if (longest) add(add(row, "td", { class: "bar" }), "div", { style, class: bars[index] < 0 ? "loss" : "" });
  });
  if (omitted) add(parent, "p", { class: "faint" }, `And ${omitted} that cost less.`);
}

function charts() {
  growth();
  curve("cost", data.is_priced ? data.strata.map((s) => [s.turn, s.cost_so_far_usd]) : [], dollars, "turn");
  curve("repetition", data.repetition, score, "call", data.threshold);
  curve("efficiency", data.efficiency, score, "call");
}

$("advice").className = data.action;
for (const id of ["title", "assumptions", "verdict"]) $(id).textContent = data[id];
for (const [name, value, detail] of data.figures) {
  const card = add($("figures"), "div");
  add(card, "span", { class: "faint" }, name);
  add(card, "strong", {}, value);
  add(card, "span", { class: "faint" }, detail);
}
data.layers.forEach((name, layer) => {
  const entry = add($("legend"), "span");
  add(entry, "span", { class: "swatch", style: `background:${colour(layer)}` });
  entry.append(name);
});
add($("legend"), "span", {}, "┊ compaction");
add($("legend"), "span", {}, "▼ cache miss");
for (const [id, content] of Object.entries(data.tables)) table($(id), content);
flame(data.flame);
charts();
addEventListener("resize", charts);
$("theme").onclick = () => {
  const root = document.documentElement.style;
  const isDark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = isDark ? "light" : "dark";
};
