// Completion of the word being typed, and feedback by key. The page works without either.

const query = document.getElementById("query");
const results = document.getElementById("results");
const words = [...(query?.list.options ?? [])].map(({ value }) => value);
const hits = () => [...results.querySelectorAll(".hits > li")];
let place; // of the hit that was just marked by key

query?.addEventListener("input", () => {
  const [, before, typed] = query.value.match(/^((?:.*[,;，、])?\s*(?:(?:not|very|slightly)\s+)*)(.*)$/is);
  const fitting = words.filter((word) => word.toLowerCase().includes(typed.toLowerCase()));
  query.list.replaceChildren(...fitting.map((word) => new Option("", before + word)));
});

document.addEventListener("keydown", (event) => {
  if (!results || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  const all = hits();
  const at = all.indexOf(event.target.closest(".hits > li"));
  const across = all.filter(({ offsetTop }) => offsetTop === all[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  const mark = { m: "more", "+": "more", l: "less", "-": "less" }[event.key.toLowerCase()];
  if (step && (at >= 0 || step === 1)) all[at + step]?.firstElementChild.focus();
  else if (mark && at >= 0) all[(place = at)].querySelector(`[id^=${mark}]`).click();
  else if (event.key.toLowerCase() === "u") document.getElementById("undo")?.click();
  else return;
  event.preventDefault();
});

// The marked image moves, so the keyboard stays where it was in the grid, and so does the page.
results?.addEventListener("htmx:afterSettle", () => {
  hits()[place]?.firstElementChild.focus({ preventScroll: true });
  place = undefined;
});
