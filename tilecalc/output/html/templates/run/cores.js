// Tells what the picked core moved and wrote, and outlines those of its writes that the colours do not show.
const coreFacts = JSON.parse(document.getElementById("core-facts").textContent);

function findingLink([id, severity, badge, code]) {
  const link = Object.assign(made("a", severity), { href: `#${id}` });
  link.append(made("b", "badge", badge), ` ${code}`);
  return link;
}

function outlineWrite(tensor, [start, stop]) {
  for (const plot of document.querySelectorAll(".plot")) {
    if (plot.dataset.tensor !== tensor) continue;
    const frame = frameOf(plot);
    for (const rect of rectsOf(frame, start, stop)) drawRect(plot, frame, rect, "outlined");
  }
}

document.addEventListener("core-picked", () => {
  const picked = document.getElementById("picked");
  picked.replaceChildren();
  if (pickedCore === null) return;
  const { lines = ["The page has no details for this core."], findings = [], outlines = [] } = coreFacts.cores[pickedCore] ?? {};
  picked.append(made("h3", "", `Core ${pickedCore}`), ...lines.map((line) => made("p", "", line)));
  if (findings.length) picked.appendChild(made("p", "codes")).append(...findings.flatMap((index) => [findingLink(coreFacts.findings[index]), " "]));
  for (const [tensor, range] of outlines) outlineWrite(tensor, bigInts(range));
});
