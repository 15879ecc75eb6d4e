// A session's charts, and the panel for the chosen turn.
const turns = data.turns;
const findingsOf = (turn) => turn.findings ?? [];
const unitLabel = (unit, first) => (at) => (at === first ? `${unit} ${at}` : String(at));

function describeTurn(index) {
  const turn = turns[index];
  return [`Turn ${turn.turn}. ${turn.figures}.`, ...findingsOf(turn).map((finding) => finding.text)].join("\n");
}

function addAddedTable(parent, turn) {
  const table = add(add(parent, "div", { class: "table" }), "table");
  const fill = (row, tag, cells) => {
    for (const [column, cell] of cells.entries()) add(row, tag, column ? {} : { class: "text" }, cell);
  };
  fill(add(add(table, "thead"), "tr"), "th", [turn.turn > 1 ? `new since turn ${turn.turn - 1}` : "what it opens with", "tokens", "cost to carry"]);
  const body = add(table, "tbody");
  for (const cells of turn.added) fill(add(body, "tr"), "td", cells);
  for (const row of body.rows) allowBreaks(row.cells[0]);
}

function showTurn(index) {
  const turn = turns[index];
  $("turn-name").textContent = `Turn ${turn.turn}, ${turn.place}`;
  const panel = $("turn-detail");
  panel.replaceChildren();
  const words = add(panel, "div");
  add(words, "p", {}, turn.figures + ".");
  for (const finding of findingsOf(turn)) add(words, "p", { class: "finding" }, finding.text);
  const parts = data.layers.flatMap((name, layer) => (turn.layers[layer] ? [`${name} ~${tokens(turn.layers[layer])}`] : []));
  add(words, "p", { class: "faint" }, `It holds: ${parts.join("; ") || "nothing that the log shows"}.`);
  if (turn.added.length) addAddedTable(panel, turn);
  else add(panel, "p", { class: "faint" }, "The log shows nothing new in this turn's context.");
}

const growth = new Chart("growth", { name: "Context by turn", xs: turns.map((turn) => turn.turn), describe: describeTurn, onChoose: showTurn });

function drawMark(turn, mark) {
  const { svg, top, bottom } = growth;
  const x = growth.x(turn.turn);
  if (mark === "miss") {
    add(svg, "path", { class: "miss", d: `M${x - 5},2h10l-5,9Z` });
  } else if (mark === "loop") {
    add(svg, "path", { class: "loop", d: `M${x},12l5,5l-5,5l-5,-5Z` });
  } else if (mark.jump) {
    const y = growth.y(turn.tokens) - 11;
    add(svg, "circle", { class: "jump", cx: x, cy: y, r: 9 });
    add(svg, "text", { class: "rank", x, y: y + 4, "text-anchor": "middle" }, mark.jump);
  } else {
    const at = mark === "last_compaction" ? growth.right + 8 : x;
    add(svg, "line", { class: "mark", x1: at, x2: at, y1: top, y2: bottom });
  }
}

function drawGrowth() {
  const peak = Math.max(0, ...turns.map((turn) => turn.tokens));
  const limit = data.limit && data.limit.tokens <= 1.6 * peak ? data.limit : null;
  const axes = { yLabel: tokenLabel, xLabel: unitLabel("turn", growth.xs[0]) };
  if (!growth.frame({ height: 300, top: 34, peak: Math.max(peak, limit?.tokens ?? 0), ...axes })) return;
  // A single turn is drawn as a column.
  const half = turns.length > 1 ? 0 : (growth.right - growth.left) / 4;
  for (let layer = data.layers.length - 1; layer >= 0; layer--) {
    const height = (turn) => growth.y(sumOf(turn.layers.slice(0, layer + 1), (size) => size));
    const edge = turns.map((turn) => `L${growth.x(turn.turn) - half},${height(turn)}h${2 * half}`).join("");
    const outline = `M${growth.x(turns[0].turn) - half},${growth.bottom}${edge}V${growth.bottom}Z`;
    add(growth.svg, "path", { d: outline, fill: colour(layer) });
  }
  if (limit) growth.limit(limit.tokens, limit.label);
  for (const turn of turns) {
    for (const finding of findingsOf(turn)) drawMark(turn, finding.mark);
  }
  const biggestJump = turns.findIndex((turn) => findingsOf(turn).some((finding) => finding.mark.jump === 1));
  growth.choose(growth.chosen ?? biggestJump);
}

// Gives the function that draws the curve. It opens on its highest point.
function curve(id, { name, unit, points, format, yLabel, threshold }) {
  const values = points.map((point) => point.value);
  const describe = (index) => `At ${unit} ${points[index].at}: ${format(values[index])}`;
  const chart = new Chart(id, { name, xs: points.map((point) => point.at), describe });
  return () => {
    const peak = Math.max(threshold ? 1 : 0, ...values);
    if (!chart.frame({ height: 190, peak, yLabel, xLabel: unitLabel(unit, chart.xs[0]) })) return;
    chart.line(values);
    if (threshold) chart.limit(threshold, "counts as a repeat");
    chart.choose(chart.chosen ?? indexOfLargest(values));
  };
}

function drawLegend() {
  for (const [layer, name] of data.layers.entries()) {
    if (!turns.some((turn) => turn.layers[layer])) continue;
    const entry = add($("legend"), "span");
    add(entry, "span", { class: "swatch", style: `background:${colour(layer)}` });
    entry.append(name);
  }
  const marks = turns.flatMap(findingsOf).map((finding) => (finding.mark.jump ? "jump" : finding.mark.replace("last_", "")));
  const names = { jump: "① biggest jumps", miss: "▼ cache miss", loop: "◆ loop", compaction: "┊ compaction" };
  for (const [mark, name] of Object.entries(names)) {
    if (marks.includes(mark)) add($("legend"), "span", {}, name);
  }
  add($("legend"), "span", { class: "faint hint" }, "Click or tap a turn, or use the arrow keys.");
}

function goToTurn(hash) {
  const index = turns.findIndex((turn) => hash === `#turn-${turn.turn}`);
  if (index < 0) return;
  growth.choose(index);
  growth.svg.focus({ preventScroll: true });
  growth.svg.scrollIntoView({ block: "start" });
}

function goToNextFinding() {
  const found = [...turns.keys()].filter((index) => findingsOf(turns[index]).length);
  growth.choose(found.find((index) => index > growth.chosen) ?? found[0]);
}

const costs = data.is_priced ? turns.map((turn) => ({ at: turn.turn, value: turn.cost_so_far_usd })) : [];
const scores = { unit: data.curve_unit, format: scoreLabel, yLabel: scoreLabel };
const drawings = [
  drawGrowth,
  curve("cost", { name: "Cost so far", unit: "turn", points: costs, format: dollars, yLabel: dollarLabel }),
  curve("repetition", { name: "Repetition", points: data.repetition, threshold: data.threshold, ...scores }),
  curve("efficiency", { name: "Efficiency", points: data.efficiency, ...scores }),
];
drawToWidth(() => {
  for (const draw of drawings) draw();
});
drawLegend();

$("turn").hidden = $("legend").hidden = !turns.length;
$("previous-turn").onclick = () => growth.choose(growth.chosen - 1);
$("next-turn").onclick = () => growth.choose(growth.chosen + 1);
$("next-finding").onclick = goToNextFinding;
$("next-finding").hidden = !turns.some((turn) => findingsOf(turn).length);
addEventListener("click", (event) => goToTurn(event.target.closest("a")?.hash));
addEventListener("hashchange", () => goToTurn(location.hash));
goToTurn(location.hash);
