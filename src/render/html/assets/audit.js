// The charts of a whole history.
const MILLISECONDS_PER_DAY = 86400000;

const days = new Chart("days", {
  name: "Cost by day",
  xs: data.days.map((day) => Date.parse(day.date) / MILLISECONDS_PER_DAY),
  describe: (index) => data.days[index].text,
});

function drawDays() {
  const costs = data.days.map((day) => day.cost_usd);
  const count = days.xs.at(-1) - days.xs[0] + 1;
  const style = { timeZone: "UTC", month: "short", ...(count > 365 ? { year: "numeric" } : { day: "numeric" }) };
  const xLabel = (at) => new Date(at * MILLISECONDS_PER_DAY).toLocaleDateString("en-GB", style);
  if (!days.frame({ height: 220, peak: Math.max(...costs), yLabel: dollarLabel, xLabel, inset: 0.5 / count })) return;
  const width = Math.max(1, Math.min(60, (0.8 * (days.right - days.left)) / count));
  for (const [index, cost] of costs.entries()) {
    const y = days.y(cost);
    add(days.svg, "rect", { class: "dot", x: days.x(days.xs[index]) - width / 2, y, width, height: days.bottom - y });
  }
  days.choose(days.chosen ?? indexOfLargest(costs));
}

// Gives the function that draws the curve. Its points grow by ratios, so their axis is logarithmic.
function compactionCurve({ points, recommended }) {
  const xs = points.map((point) => point.at);
  const chart = new Chart("curve", { name: "Saving by point of compaction", xs, describe: (index) => points[index].text });
  const savings = points.map((point) => point.saving_usd);
  const lows = points.map((point) => point.low_usd);
  return () => {
    const range = { low: Math.min(0, ...lows), peak: Math.max(...savings) };
    const axes = { yLabel: dollarLabel, xLabel: tokens, ticks: xs, scale: Math.log, inset: 0.02 };
    if (!chart.frame({ height: 240, top: 26, ...range, ...axes })) return;
    chart.line(lows, "low");
    chart.line(savings);
    const x = chart.x(recommended);
    add(chart.svg, "line", { class: "mark", x1: x, x2: x, y1: 18, y2: chart.bottom });
    add(chart.svg, "text", { x, y: 13, "text-anchor": "middle" }, "recommended");
    chart.choose(chart.chosen ?? xs.indexOf(recommended));
  };
}

drawToWidth(drawDays);
if (data.curve) drawToWidth(compactionCurve(data.curve));
