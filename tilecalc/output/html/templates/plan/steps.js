// The picked core's steps as text, and the steps that write the element under the pointer.
const LISTED_STEPS = 8n;
const MOST_WRITERS = 6;
const MOST_OUTLINED_BURSTS = 64n;
const picked = document.getElementById("picked");
const stepField = document.getElementById("step");
let currentStep = 0n;

function rangeText({ name, offset, length, moved, bursts, stride }) {
  const more = bursts > 1n ? ` and ${counted(bursts - 1n, "more burst")}, ${grouped(stride)} apart` : "";
  const rounded = moved === length ? "" : ` (rounded down from ${counted(length, "element")})`;
  return `${name}[${offset}:${offset + moved}]${more}${rounded}`;
}

function stepRow(step) {
  const row = made("li", step === currentStep ? "current" : "");
  row.dataset.pick = pickedCore;
  row.dataset.step = step;
  const copies = made("div");
  for (const copy of schedule.step(pickedCore, step)) {
    const cell = made("span", copy.action);
    cell.append(made("b", "", copy.action), ` ${rangeText(copy)}`);
    copies.append(cell);
  }
  row.append(made("span", "number", `step ${step}`), copies);
  return row;
}

function outlineStore({ offset, moved, bursts, stride }) {
  for (const plot of document.querySelectorAll(".plot")) {
    const frame = frameOf(plot);
    let rects = [];
    if (bursts > MOST_OUTLINED_BURSTS || stride === frame.rowLength) {
      const [first, last] = [offset, offset + (bursts - 1n) * stride].map((start) => rectsOf(frame, start, start + moved));
      rects = [{ ...first[0], bottom: last.at(-1).bottom }];
    } else {
      for (let at = 0n; at < bursts; at++) rects.push(...rectsOf(frame, offset + at * stride, offset + at * stride + moved));
    }
    for (const rect of rects) drawRect(plot, frame, rect, "outlined");
  }
}

function showStep(wanted) {
  const steps = schedule.stepCount(pickedCore);
  currentStep = greater(lesser(wanted, steps - 1n), 0n);
  const first = currentStep - (currentStep % LISTED_STEPS);
  const rows = [];
  for (let step = first; step < lesser(first + LISTED_STEPS, steps); step++) rows.push(stepRow(step));
  document.getElementById("step-list").replaceChildren(...rows);
  document.getElementById("step-range").textContent = `of 0 to ${steps - 1n}`;
  document.getElementById("pager").hidden = !steps;
  stepField.value = currentStep;
  stepField.removeAttribute("aria-invalid");
  removeOutlines();
  const store = steps && schedule.step(pickedCore, currentStep).at(-1);
  if (store && store.moved) outlineStore(store);
  pickedStep = currentStep;
  rememberPick();
}

document.addEventListener("core-picked", ({ detail: { step } }) => {
  picked.hidden = pickedCore === null;
  if (picked.hidden) return;
  picked.querySelector("h3").textContent = `Core ${pickedCore} runs ${counted(schedule.stepCount(pickedCore), "step")}`;
  const faults = document.querySelector(`.lane[data-core="${pickedCore}"] .legend`)?.cloneNode(true);
  for (const link of faults?.querySelectorAll("a") ?? []) {
    link.removeAttribute("id");
    link.removeAttribute("tabindex");
  }
  document.getElementById("picked-faults").replaceChildren(faults ?? "");
  showStep(step ?? 0n);
});

document.getElementById("pager").addEventListener("click", ({ target }) => {
  const last = schedule.stepCount(pickedCore);
  const moves = { first: 0n, earlier: currentStep - LISTED_STEPS, later: currentStep + LISTED_STEPS, last };
  if (target.dataset.move) showStep(moves[target.dataset.move]);
});

stepField.addEventListener("input", () => {
  const typed = stepField.value;
  const digits = typed.normalize("NFKC").replace(/[\s,_]/g, "");
  const isStep = /^\d+$/.test(digits) && BigInt(digits) < schedule.stepCount(pickedCore);
  if (isStep) showStep(BigInt(digits));
  else stepField.setAttribute("aria-invalid", "true");
  if (stepField.value !== typed) stepField.value = typed;
});

stepField.addEventListener("keydown", (event) => {
  const move = { ArrowDown: 1n, ArrowUp: -1n, PageDown: LISTED_STEPS, PageUp: -LISTED_STEPS }[event.key];
  if (!move) return;
  event.preventDefault();
  showStep(currentStep + move);
});

writersOf = (element) => schedule.writers(element, MOST_WRITERS + 1);

describeWriters = (writers) => {
  const lines = writers
    .slice(0, MOST_WRITERS)
    .map(({ core, step }) => `core ${core}, step ${step} writes ${rangeText(schedule.step(core, step).at(-1))}`);
  return lines.length ? [...lines, ...(writers.length > lines.length ? ["and more"] : [])] : ["no step writes it"];
};
