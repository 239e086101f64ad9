// Small conveniences on the researcher's forms. Every form works without them.

document.addEventListener("click", async ({ target }) => {
  if (target.matches("[data-fill]")) {
    const area = document.getElementById(target.dataset.fill);
    const lines = `${area.value}\n${target.dataset.lines.replaceAll("|", " | ")}`.split("\n");
    area.value = [...new Set(lines.map((line) => line.trim()).filter(Boolean))].join("\n");
  }
  if (target.matches("[data-copy]")) {
    const input = target.previousElementSibling;
    input.select();
    // There is no clipboard on plain HTTP; the link is then left selected.
    if (!navigator.clipboard) return;
    await navigator.clipboard.writeText(input.value);
    target.textContent = "Copied";
  }
});

document.addEventListener("click", (event) => {
  const keyframe = event.target.closest("[data-seek]");
  if (!keyframe) return;
  event.preventDefault();
  document.querySelector("video").currentTime = keyframe.dataset.seek;
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

document.addEventListener("paste", (event) => {
  const inputs = [...(event.target.closest("[data-spread]")?.querySelectorAll("input") ?? [])];
  const lines = event.clipboardData.getData("text").trim().split(/\r?\n/);
  if (!inputs.length || lines.length < 2) return;
  event.preventDefault();
  inputs.slice(inputs.indexOf(event.target)).forEach((input, index) => (input.value = lines[index] ?? input.value));
});

// htmx shows no failed reply, and one about a full disk or a lost database has to be seen.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
  if (!successful && xhr.status !== 503) return;
  document.getElementById("outage")?.remove();
  if (successful) return;
  const note = { id: "outage", className: "note error", role: "alert", textContent: xhr.responseText };
  document.querySelector("main").prepend(Object.assign(document.createElement("p"), note));
});
