"use strict";
// What every page has. Text from a transcript only ever becomes a text node.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
document.documentElement.classList.add("has-script");

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
}

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  setAttributes(node, attributes);
  node.textContent = text;
  return parent.appendChild(node);
}

// Lets a long path go on in the next line after a slash, and not in the middle of a name.
function allowBreaks(node) {
  const pieces = node.textContent.split(/(?<=[/\\])/);
  if (pieces.length > 1) node.replaceChildren(...pieces.flatMap((piece) => [piece, document.createElement("wbr")]));
}

// These write amounts as ctxrot's screens do.
function tokens(count) {
  const [size, unit] = count >= 999500 ? [1e6, "M"] : count >= 1000 ? [1e3, "k"] : [1, ""];
  const scaled = count / size;
  return Number(scaled.toFixed(scaled < 9.95 && size > 1 ? 1 : 0)) + unit;
}

function dollarsTo(digits, amount) {
  const shown = Math.abs(amount).toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return (amount < 0 ? "-$" : "$") + shown;
}

function dollars(amount) {
  if (amount === 0 || amount >= 0.01) return dollarsTo(2, amount);
  return amount >= 0.00005 ? dollarsTo(4, amount) : "<$0.0001";
}

// The tooltip is for a mouse. A tap or a key chooses a point, whose words stay on the page.
function showTip(event, text) {
  if (event.pointerType !== "mouse") return;
  const box = $("tip");
  box.hidden = false;
  box.textContent = text;
  const flips = event.clientX + box.offsetWidth + 30 > innerWidth;
  box.style.left = Math.max(0, flips ? event.clientX - box.offsetWidth - 14 : event.clientX + 14) + "px";
  box.style.top = Math.min(event.clientY + 14, innerHeight - box.offsetHeight - 8) + "px";
}

function hideTip() {
  $("tip").hidden = true;
}

function addFoldButton(box) {
  const count = box.querySelectorAll("tbody tr").length;
  const button = document.createElement("button");
  const fold = (isFolded) => {
    box.classList.toggle("folded", isFolded);
    button.setAttribute("aria-expanded", !isFolded);
    button.textContent = isFolded ? `Show all ${count.toLocaleString("en")} rows` : "Show fewer rows";
  };
  setAttributes(button, { type: "button", class: "fold" });
  button.onclick = () => fold(!box.classList.contains("folded"));
  box.after(button);
  fold(true);
}

// Calls `draw` now, and again when the page's width changes.
function drawToWidth(draw) {
  let width = document.body.clientWidth;
  addEventListener("resize", () => {
    if (document.body.clientWidth === width) return;
    width = document.body.clientWidth;
    draw();
  });
  draw();
}

for (const box of document.querySelectorAll(".table:has(.more)")) addFoldButton(box);
for (const cell of document.querySelectorAll("td.text")) allowBreaks(cell);
for (const event of ["scroll", "click", "keydown"]) addEventListener(event, hideTip, true);

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  const restore = () => {
    for (const details of closed) details.open = false;
  };
  addEventListener("afterprint", restore, { once: true });
});

$("theme").onclick = () => {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
};
