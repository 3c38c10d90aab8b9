// Hover text. Element numbers go up to 2^62, so all arithmetic on them is BigInt.
"use strict";
const data = JSON.parse(document.getElementById("hover-data").textContent);
const size = BigInt(data.size);
const shape = data.shape.map(BigInt);
const tip = document.getElementById("tip");
const MOST_TIPS = 5;
const FRACTION_BITS = 32n;

// Titles serve where scripts are off. Here they would show a second time.
for (const title of document.querySelectorAll("path > title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.remove();
}
for (const element of document.querySelectorAll("[title]")) {
  element.dataset.tip = element.title;
  if (element.matches("a")) element.setAttribute("aria-label", element.title);
  element.removeAttribute("title");
}

// As Stores.aimed_at in stores.py.
function stepAimedAt(element, stores) {
  let [firstCore, stepsPerCore, serial, offset, moved, length] = stores.numbers.map(BigInt);
  let rest = element - offset;
  if (rest < 0n) return null;
  for (const loop of stores.loops) {
    const [stride, times, serialStride, offsetStride] = loop.map(BigInt);
    const wanted = stride ? rest / stride : 0n;
    const index = wanted < times ? wanted : times - 1n;
    rest -= index * stride;
    serial += index * serialStride;
    offset += index * offsetStride;
  }
  if (rest >= length) return null;
  const who = `core ${firstCore + serial / stepsPerCore}, step ${serial % stepsPerCore}`;
  return `${who} writes out[${offset}:${offset + moved}]${stores.remarks}`;
}

function coordinates(element) {
  const place = [];
  for (const length of [...shape].reverse()) {
    place.unshift(element % length);
    element /= length;
  }
  return shape.length > 1 ? ` at [${place.join(", ")}]` : "";
}

function pointerLines(plot, x, y) {
  const [rowLength, top, bottom, left, right] = plot.dataset.window.split(" ").map(BigInt);
  const box = plot.getBoundingClientRect();
  const along = (fraction, start, stop) =>
    start + ((BigInt(Math.floor(fraction * 2 ** Number(FRACTION_BITS))) * (stop - start)) >> FRACTION_BITS);
  const row = along((y - box.top) / box.height, top, bottom);
  const column = along((x - box.left) / box.width, left, right);
  const element = row * rowLength + column;
  if (row < top || row >= bottom || column < left || column >= right || element >= size) return [];
  const isCoarse = bottom - top > box.height || right - left > box.width;
  const lines = [`pointer: out[${element}]${coordinates(element)}${isCoarse ? ", one of many in this pixel" : ""}`];
  if (plot.matches(".steps")) return lines;
  const steps = data.stores.map((stores) => stepAimedAt(element, stores)).filter(Boolean);
  return [...lines, ...(steps.length ? steps : ["no step writes it"]).map((text) => `  ${text}`)];
}

let hovered = [];

function hover(event) {
  const { clientX: x, clientY: y } = event;
  const under = document.elementsFromPoint(x, y);
  for (const element of hovered) element.classList.remove("hovered");
  // A badge may stick out of its mark.
  hovered = [...new Set(under.map((element) => element.closest("[data-tip]")).filter(Boolean))];
  for (const element of hovered) element.classList.add("hovered");
  const tips = [...new Set(hovered.map((element) => element.dataset.tip))];
  const lines = tips.slice(0, MOST_TIPS);
  if (tips.length > MOST_TIPS) lines.push(`and ${tips.length - MOST_TIPS} more`);
  const plot = under.find((element) => element.matches(".plot"));
  if (plot) lines.push(...pointerLines(plot, x, y));
  tip.textContent = lines.join("\n");
  tip.hidden = !lines.length;
  const room = document.documentElement;
  const below = y + 18 + tip.offsetHeight < room.clientHeight;
  const tipX = Math.max(4, Math.min(x + 14, room.clientWidth - tip.offsetWidth - 4));
  const tipY = below ? y + 18 : Math.max(4, y - 10 - tip.offsetHeight);
  tip.style.transform = `translate(${tipX}px, ${tipY}px)`;
}

document.addEventListener("mousemove", hover);
document.addEventListener("scroll", () => (tip.hidden = true));
document.documentElement.addEventListener("mouseleave", () => (tip.hidden = true));
