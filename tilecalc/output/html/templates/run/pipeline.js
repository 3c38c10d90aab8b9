// Shows the pipeline of the picked core, or else of the busiest.
const pipelineCore = document.getElementById("pipeline-core");
pipelineCore.addEventListener("input", () => pickCore(Number(pipelineCore.value)));

document.addEventListener("core-picked", () => {
  const { busiest } = pipelineCore.dataset;
  const isDrawn = [...pipelineCore.options].some(({ value }) => value === String(pickedCore));
  const core = isDrawn ? String(pickedCore) : busiest;
  for (const each of document.querySelectorAll("[data-pipeline-of]")) each.hidden = !each.dataset.pipelineOf.split(" ").includes(core);
  pipelineCore.value = document.getElementById("drawn-core").textContent = core;
  const missing = isDrawn || pickedCore === null ? "" : `; the page has no pipeline for core ${pickedCore}`;
  document.getElementById("why-drawn").textContent = core === busiest ? `(the busiest${missing})` : "";
});
