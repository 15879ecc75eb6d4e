// The flame graph. Without prices, its widths are tokens.
const colour = (layer) => (layer === null ? "var(--mixed)" : `var(--layer${layer})`);
const weightOf = (node) => (data.is_priced ? node.cost_usd : node.tokens);
const sumOf = (nodes, value) => nodes.reduce((sum, node) => sum + value(node), 0);
const estimated = (amount) => (amount.startsWith("<") ? amount : `~${amount}`);
const amountOf = (node) => estimated(data.is_priced ? dollars(node.cost_usd) : tokens(node.tokens));
const labelOf = (node) => (node.is_file ? node.name.split(/[/\\]/).at(-1) || node.name : node.name);

// A narrower bar could not be read or tapped.
const LEAST_BAR_PIXELS = 44;
// A file's name may take two lines.
const PIXELS_PER_LETTER = 7.5 / 2;
const MOST_BARS = 12;
// So many bars of the top row are drawn however narrow, so that opening "more" always shows some.
const LEAST_TOP_BARS = 4;

// From the chosen view down to the node whose children are the top row.
let trail = [];

function group(name, children) {
  const sums = { cost_usd: sumOf(children, (node) => node.cost_usd), tokens: sumOf(children, (node) => node.tokens) };
  return { name, layer: null, children, ...sums };
}

// The children of `node` that fit in `pixels`, a file with its whole name, and then one bar for all the rest.
function barsUnder(node, pixels, least) {
  const children = (node.children ?? []).filter((child) => weightOf(child) > 0);
  const needed = (child) => Math.max(LEAST_BAR_PIXELS, child.is_file ? PIXELS_PER_LETTER * (labelOf(child).length + 4) : 0);
  const firstTooNarrow = children.findIndex((child) => (pixels * weightOf(child)) / weightOf(node) < needed(child));
  const count = Math.min(MOST_BARS, Math.max(least, firstTooNarrow < 0 ? children.length : firstTooNarrow));
  const rest = children.slice(count);
  if (rest.length < 2) return children;
  return [...children.slice(0, count), { ...group(`${rest.length} more`, rest), isRest: true }];
}

function drawBars(parent, path, pixels, least) {
  const node = path.at(-1);
  const row = add(parent, "div", { class: "flames" });
  for (const bar of barsUnder(node, pixels, least)) {
    const share = weightOf(bar) / weightOf(node);
    const box = add(row, "div", { class: "flame", style: `width:${100 * share}%` });
    const words = `${bar.name}, ${amountOf(bar)}` + (data.is_priced && bar.tokens ? `, ~${tokens(bar.tokens)} tokens` : "");
    const look = bar.isRest ? { class: "rest" } : { class: bar.is_file ? "file" : "", style: `background:${colour(bar.layer)}` };
    const button = add(box, "button", { type: "button", "aria-label": words, ...look });
    add(button, "span", {}, `${labelOf(bar)} ${amountOf(bar)}`);
    button.onpointermove = (event) => showTip(event, words);
    button.onpointerleave = hideTip;
    button.onclick = () => zoom([...path, bar]);
    if (!bar.isRest && pixels * share >= 2 * LEAST_BAR_PIXELS) drawBars(box, [...path, bar], pixels * share, 1);
  }
}

// The top row again as a list, which has room for more bars, and for whole paths.
function listBars(bars) {
  $("flame-list").replaceChildren();
  for (const bar of bars) {
    const entry = add($("flame-list"), "li");
    const button = add(entry, "button", { type: "button" });
    add(button, "span", { class: "swatch", style: `background:${colour(bar.layer)}` });
    allowBreaks(add(button, "span", {}, bar.name));
    add(button, "b", {}, amountOf(bar));
    button.onclick = () => zoom([...trail, bar]);
  }
}

function drawBreadcrumb() {
  $("breadcrumb").replaceChildren();
  for (const [depth, node] of trail.entries()) {
    const isLast = depth === trail.length - 1;
    const crumb = add($("breadcrumb"), "button", { type: "button" }, isLast ? `${node.name} ${amountOf(node)}` : labelOf(node));
    if (isLast) crumb.setAttribute("aria-current", "location");
    crumb.onclick = () => zoom(trail.slice(0, depth + 1));
  }
}

function drawFlame() {
  $("flame").replaceChildren();
  drawBreadcrumb();
  drawBars($("flame"), trail, $("flame").clientWidth, LEAST_TOP_BARS);
  const bars = barsUnder(trail.at(-1), Infinity, LEAST_TOP_BARS);
  listBars(bars);
  if (!bars.length) add($("flame"), "p", { class: "faint" }, trail.length > 1 ? "This has no smaller parts." : "The log names nothing of this kind.");
}

// The button that was pressed is gone, so the focus moves to the breadcrumb's end.
function zoom(path) {
  trail = path;
  drawFlame();
  $("breadcrumb").lastChild.focus({ preventScroll: true });
}

const FLAME_VIEWS = {
  "by-source": { root: group("Everything", data.by_source), note: "By source, then tool, then file." },
  "by-file": { root: group("All files", data.by_file), note: "Each file once, with its reads, changes and notices below it. What concerns no one file is left out." },
};

function showFlameView(chosen) {
  for (const id of Object.keys(FLAME_VIEWS)) $(id).setAttribute("aria-pressed", id === chosen);
  $("flame-note").textContent = `${FLAME_VIEWS[chosen].note} Choose a bar to open it.`;
  trail = [FLAME_VIEWS[chosen].root];
  drawFlame();
}

for (const id of Object.keys(FLAME_VIEWS)) $(id).onclick = () => showFlameView(id);
showFlameView("by-source");
drawToWidth(drawFlame);
