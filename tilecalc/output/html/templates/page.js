// What every page does: hover text, the core picker and copy buttons.
// Element numbers go up to 2^62, so all arithmetic on them is BigInt.
"use strict";
const MOST_TIPS = 5;
const FRACTION_BITS = 32n;
const tip = document.getElementById("tip");
const picker = document.getElementById("picker");
let pickedCore = null;
let pickedStep = null;

// A page that knows more than the colours replaces these two. A writer has a core, and perhaps a step.
let writersOf = (element, under) =>
  under.filter((each) => each.matches("path[data-core]")).map((path) => ({ core: Number(path.dataset.core) }));
let describeWriters = (writers) => writers.map(({ core }) => `core ${core} writes here`);

const bigInts = (text) => text.split(" ").filter(Boolean).map(BigInt);
const lesser = (one, other) => (one < other ? one : other);
const greater = (one, other) => (one > other ? one : other);
const floorDiv = (value, divisor) => value / divisor - (value % divisor < 0n ? 1n : 0n);
const grouped = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${grouped(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

function made(tag, className = "", textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

document.documentElement.classList.add("scripted");
// Titles serve where scripts are off. Here they would show a second time.
for (const element of document.querySelectorAll("[title]")) {
  element.dataset.tip = element.title;
  if (element.matches("a")) element.setAttribute("aria-label", element.title);
  element.removeAttribute("title");
}

// Pictures. A frame and a rect are as in frame.py.

function frameOf(plot) {
  const [origin, rowLength, top, bottom, left, right] = bigInts(plot.dataset.window);
  return { origin, rowLength, top, bottom, left, right };
}

function rectsOf({ origin, rowLength }, start, stop) {
  const [top, last] = [start, stop - 1n].map((element) => floorDiv(element - origin, rowLength));
  const [left, right] = [start - origin - top * rowLength, stop - origin - last * rowLength];
  if (top === last) return [{ top, bottom: top + 1n, left, right }];
  const [wholeTop, wholeBottom] = [left ? top + 1n : top, right < rowLength ? last : last + 1n];
  return [
    { top, bottom: wholeTop, left, right: rowLength },
    { top: wholeTop, bottom: wholeBottom, left: 0n, right: rowLength },
    { top: wholeBottom, bottom: last + 1n, left: 0n, right },
  ].filter((rect) => rect.top < rect.bottom);
}

function drawRect(plot, frame, rect, className) {
  const [top, bottom] = [greater(rect.top, frame.top), lesser(rect.bottom, frame.bottom)];
  const [left, right] = [greater(rect.left, frame.left), lesser(rect.right, frame.right)];
  if (top >= bottom || left >= right) return;
  const down = (rows) => `${(100 * Number(rows)) / Number(frame.bottom - frame.top)}%`;
  const across = (columns) => `${(100 * Number(columns)) / Number(frame.right - frame.left)}%`;
  const start = `--left:${across(left - frame.left)};--top:${down(top - frame.top)}`;
  plot.appendChild(made("div", className)).style.cssText = `${start};width:${across(right - left)};height:${down(bottom - top)}`;
}

function removeOutlines() {
  for (const outline of document.querySelectorAll(".outlined")) outline.remove();
}

// Faults at one place would hide each other's badge. The gravest keeps its place, and the others move aside.
function spreadBadges() {
  const GAP = 2;
  const placed = [];
  for (const badge of [...document.querySelectorAll(".mark .badge")].reverse()) {
    badge.style.translate = "";
    const { left, top, width, height } = badge.getBoundingClientRect();
    const room = badge.closest(".plot").getBoundingClientRect();
    const inward = badge.closest(".flipped") ? -1 : 1;
    const box = { left, top, width, height };
    const covers = (other) =>
      other.left < box.left + width && box.left < other.left + other.width && other.top < box.top + height && box.top < other.top + other.height;
    for (let other; (other = placed.find(covers)); ) {
      box.left = inward > 0 ? other.left + other.width + GAP : other.left - width - GAP;
      if (box.left < room.left || box.left + width > room.right) Object.assign(box, { left, top: box.top + height + GAP });
    }
    badge.style.translate = `${box.left - left}px ${box.top - top}px`;
    placed.push(box);
  }
}
spreadBadges();
addEventListener("resize", spreadBadges);

// The element under the pointer. A mark may be drawn larger than its fault, so on a mark it is one that has the fault.
function pointedAt({ clientX: x, clientY: y }) {
  const under = document.elementsFromPoint(x, y);
  const plot = under.map((element) => element.closest(".plot")).find(Boolean);
  if (!plot) return { under };
  const frame = frameOf(plot);
  const box = plot.getBoundingClientRect();
  const mark = under.map((element) => element.closest(".mark")).find(Boolean);
  const [top, bottom, left, right] = mark ? bigInts(mark.dataset.rect) : [frame.top, frame.bottom, frame.left, frame.right];
  const along = (fraction, start, stop) =>
    start + ((BigInt(Math.floor(fraction * 2 ** Number(FRACTION_BITS))) * (stop - start)) >> FRACTION_BITS);
  const row = greater(lesser(along((y - box.top) / box.height, frame.top, frame.bottom), bottom - 1n), top);
  const column = greater(lesser(along((x - box.left) / box.width, frame.left, frame.right), right - 1n), left);
  const example = mark?.dataset.example;
  const element = example ? BigInt(example) : frame.origin + row * frame.rowLength + column;
  const isCoarse = frame.bottom - frame.top > box.height || frame.right - frame.left > box.width;
  const remark = example ? ", for example" : isCoarse ? ", one of many in this pixel" : "";
  return { under, plot, element, remark };
}

function elementText(plot, element) {
  const shape = bigInts(plot.dataset.shape);
  const name = `${plot.dataset.tensor}[${element}]`;
  if (element < 0n || element >= shape.reduce((size, length) => size * length, 1n)) return `${name}, outside the tensor`;
  const place = [];
  for (const length of shape.reverse()) {
    place.unshift(element % length);
    element /= length;
  }
  return shape.length > 1 ? `${name} at [${place.join(", ")}]` : name;
}

// Hover text.

function showTip(lines, x, y) {
  tip.textContent = lines.join("\n");
  tip.hidden = !lines.length;
  const room = document.documentElement;
  const below = y + 18 + tip.offsetHeight < room.clientHeight;
  const tipX = Math.max(4, Math.min(x + 14, room.clientWidth - tip.offsetWidth - 4));
  const tipY = below ? y + 18 : Math.max(4, y - 10 - tip.offsetHeight);
  tip.style.transform = `translate(${tipX}px, ${tipY}px)`;
}

document.addEventListener("mousemove", (event) => {
  const { under, plot, element, remark } = pointedAt(event);
  // A badge may stick out of its mark.
  const tips = [...new Set(under.map((each) => each.closest("[data-tip]")?.dataset.tip).filter(Boolean))];
  const lines = tips.slice(0, MOST_TIPS);
  if (tips.length > MOST_TIPS) lines.push(`and ${tips.length - MOST_TIPS} more`);
  if (plot) lines.push(elementText(plot, element) + remark, ...describeWriters(writersOf(element, under)).map((line) => `  ${line}`));
  showTip(lines, event.clientX, event.clientY);
});
document.addEventListener("keyup", ({ key, target }) => {
  const box = target.getBoundingClientRect();
  showTip(key === "Tab" && target.dataset.tip ? [target.dataset.tip] : [], box.left, box.top);
});
document.addEventListener("scroll", () => (tip.hidden = true));
document.documentElement.addEventListener("mouseleave", () => (tip.hidden = true));

// The core picker. A page listens for "core-picked" to show what it knows of the core.

function pickCore(core, step = null) {
  pickedCore = core;
  pickedStep = step;
  removeOutlines();
  for (const element of document.querySelectorAll("[data-core]")) {
    const first = Number(element.dataset.core);
    const cores = Number(element.closest(".plot")?.dataset.coresPerColour ?? 1);
    element.classList.toggle("dimmed", core !== null && (core < first || core >= first + cores));
  }
  for (const button of document.querySelectorAll("#picker [type=radio]")) button.checked = button.value === String(core ?? "");
  const field = document.getElementById("any-core");
  if (field && field.valueAsNumber !== core) field.value = core ?? "";
  document.dispatchEvent(new CustomEvent("core-picked", { detail: { step } }));
  rememberPick();
}

// For Back and Reload. The browser would restore the buttons alone, so their autocomplete is off.
function rememberPick() {
  history.replaceState({ core: pickedCore, step: pickedStep }, "");
}
addEventListener("hashchange", rememberPick);
addEventListener("DOMContentLoaded", () => {
  if (Number.isInteger(history.state?.core)) pickCore(history.state.core, history.state.step);
});

// The list of steps may be taller than the window.
function revealPick() {
  for (const selector of ["#picked", "#step-list .current"]) document.querySelector(selector)?.scrollIntoView({ block: "nearest" });
}

picker?.addEventListener("input", ({ target }) => {
  if (target.validity.valid) pickCore(target.value === "" ? null : Number(target.value));
});

document.addEventListener("click", (event) => {
  const source = event.target.closest("[data-pick]");
  if (source) {
    const step = event.target.closest("[data-step]")?.dataset.step;
    const core = Number(source.dataset.pick);
    if (core < Number(picker.dataset.launched)) pickCore(core, step ? BigInt(step) : null);
    if (source.matches("a")) {
      event.preventDefault();
      if (location.hash !== source.hash) location.hash = source.hash;
      document.getElementById("picked").focus({ preventScroll: true });
    }
    revealPick();
  } else if (picker && event.target.closest(".plot") && !event.target.closest(".mark")) {
    const { under, plot, element } = pointedAt(event);
    const [writer] = plot ? writersOf(element, under) : [];
    pickCore(writer?.core ?? null, writer?.step);
  }
});

// Copy buttons. Where the browser allows no copying, the text is left selected.

for (const button of document.querySelectorAll(".copyable button")) {
  button.addEventListener("click", async () => {
    const text = button.previousElementSibling;
    getSelection().selectAllChildren(text);
    const copying = navigator.clipboard?.writeText(text.textContent) ?? Promise.reject();
    button.textContent = await copying.then(() => "Copied", () => "Selected");
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}
