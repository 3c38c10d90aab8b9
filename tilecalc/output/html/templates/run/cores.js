// Tells what the picked core moved and wrote.
const coreFacts = JSON.parse(document.getElementById("core-facts").textContent);

document.addEventListener("core-picked", () => {
  const lines = pickedCore === null ? [] : (coreFacts[pickedCore] ?? ["The page has no details for this core."]);
  const heading = lines.length ? [made("h3", "", `Core ${pickedCore}`)] : [];
  document.getElementById("picked").replaceChildren(...heading, ...lines.map((line) => made("p", "", line)));
});
