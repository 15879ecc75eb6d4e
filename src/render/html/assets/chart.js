// Axes, and the choice of a point by mouse, touch or keyboard.

// Labels for an axis. `step` is the distance between two of them, so that no two read the same.
const tokenLabel = (value) => (value >= 1e6 ? `${value / 1e6}M` : value >= 1e3 ? `${value / 1e3}k` : String(Number(value.toFixed(2))));
const scoreLabel = (value) => String(Number(value.toPrecision(3)));
function dollarLabel(value, step) {
  return dollarsTo(step >= 1 ? 0 : Math.max(2, Math.ceil(-Math.log10(step) - 1e-9)), value);
}

function roundStep(range) {
  const unit = 10 ** Math.floor(Math.log10(range / 5));
  return unit * ([1, 2, 5].find((multiple) => unit * multiple * 5 >= range) ?? 10);
}

class Chart {
  // `xs` are the points' places in order, and `describe` gives the words for an index into them.
  // `onChoose` is told of each choice. Without it, the words go under the chart.
  constructor(id, { name, xs, describe, onChoose }) {
    Object.assign(this, { svg: $(id), xs, describe, chosen: null });
    this.onChoose = onChoose ?? ((index) => ($(`${id}-readout`).textContent = describe(index)));
    if (!xs.length) return;
    const range = { "aria-valuemin": 0, "aria-valuemax": xs.length - 1, "aria-valuenow": 0 };
    setAttributes(this.svg, { role: "slider", tabindex: 0, "aria-label": name, ...range });
    this.svg.onclick = (event) => this.choose(this.nearest(event));
    this.svg.onpointermove = (event) => showTip(event, describe(this.nearest(event)));
    this.svg.onpointerleave = hideTip;
    this.svg.onkeydown = (event) => this.press(event);
  }

  // Clears the chart and draws its axes. Gives false if there is nothing to draw.
  // `scale` spaces the points, and `ticks` are the places that get an `xLabel`.
  frame({ height, low = 0, peak, yLabel, xLabel, ticks, top = 10, inset = 0, scale = (at) => at }) {
    const { svg, xs } = this;
    svg.replaceChildren();
    this.width = Math.max(svg.parentNode.clientWidth, 240);
    svg.setAttribute("viewBox", `0 0 ${this.width} ${xs.length ? height : 30}`);
    if (!xs.length) {
      add(svg, "text", { y: 18 }, "The logs have nothing to draw here.");
      return false;
    }
    const step = roundStep(peak - low || 1);
    const lowest = Math.floor(low / step);
    const highest = Math.max(lowest + 1, Math.ceil(peak / step - 1e-9));
    const labels = Array.from({ length: highest - lowest + 1 }, (_, n) => yLabel((lowest + n) * step, step));
    const left = 14 + 7.5 * Math.max(...labels.map((label) => label.length));
    Object.assign(this, { left, right: this.width - 16, top, bottom: height - 24 });

    const first = scale(xs[0]);
    const span = scale(xs.at(-1)) - first;
    const margin = (this.right - left) * inset;
    this.x = (at) => left + margin + (this.right - left - 2 * margin) * (span ? (scale(at) - first) / span : 0.5);
    this.y = (value) => this.bottom - ((this.bottom - top) * (value / step - lowest)) / (highest - lowest);
    for (const [n, label] of labels.entries()) {
      const y = this.y((lowest + n) * step);
      add(svg, "line", { class: "grid", x1: left, x2: this.right, y1: y, y2: y });
      add(svg, "text", { x: left - 8, y: y + 4, "text-anchor": "end" }, label);
    }
    this.labelTicks(ticks ?? [0, 1, 2, 3, 4].map((n) => xs[0] + Math.round(((xs.at(-1) - xs[0]) * n) / 4)), xLabel);
    return true;
  }

  // Leaves out a label that would touch the one before.
  labelTicks(ticks, xLabel) {
    let free = 0;
    for (const at of new Set(ticks)) {
      const label = xLabel(at);
      const half = 3.6 * label.length;
      const x = Math.min(this.x(at), this.width - half);
      if (x - half < free) continue;
      add(this.svg, "text", { x, y: this.bottom + 18, "text-anchor": "middle" }, label);
      free = x + half + 8;
    }
  }

  line(values, kind = "curve") {
    const places = values.map((value, index) => [this.x(this.xs[index]), this.y(value)]);
    add(this.svg, "polyline", { class: kind, points: places.join(" ") });
    if (places.length >= 30 || kind !== "curve") return;
    for (const [cx, cy] of places) add(this.svg, "circle", { class: "dot", cx, cy, r: 3 });
  }

  limit(value, label) {
    const y = this.y(value);
    add(this.svg, "line", { class: "limit", x1: this.left, x2: this.right, y1: y, y2: y });
    add(this.svg, "text", { class: "outlined", x: this.left + 6, y: y + 14 }, label);
  }

  nearest(event) {
    const box = this.svg.getBoundingClientRect();
    const pointer = ((event.clientX - box.left) * this.width) / box.width;
    const distance = (index) => Math.abs(this.x(this.xs[index]) - pointer);
    let best = 0;
    for (const index of this.xs.keys()) {
      if (distance(index) < distance(best)) best = index;
    }
    return best;
  }

  press(event) {
    const all = this.xs.length;
    const tenth = Math.ceil(all / 10);
    const moves = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -tenth, PageUp: tenth, Home: -all, End: all };
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.choose(this.chosen + moves[event.key]);
  }

  choose(index) {
    if (!this.xs.length) return;
    this.chosen = Math.max(0, Math.min(index, this.xs.length - 1));
    setAttributes(this.svg, { "aria-valuenow": this.chosen, "aria-valuetext": this.describe(this.chosen) });
    this.svg.querySelector(".cursor")?.remove();
    const x = this.x(this.xs[this.chosen]);
    add(this.svg, "line", { class: "cursor", x1: x, x2: x, y1: this.top, y2: this.bottom });
    this.onChoose(this.chosen);
  }
}

const indexOfLargest = (values) => values.indexOf(Math.max(...values));
