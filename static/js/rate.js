// The rating page: shows each trial at once, and leaves the sending to the outbox.

import { watch } from "./clips.js";
import { Outbox } from "./outbox.js";
import { Pictures } from "./pictures.js";

// A second tap this soon after a trial appears was meant for the one before.
const DOUBLE_TAP_MS = 400;

const $ = (selector) => document.querySelector(selector);
const form = $("form");
const lines = $(".lines");
const shown = $("#shown");
const trials = JSON.parse($("#trials").textContent);
const outbox = new Outbox(form.dataset.token, Number(form.position.value));
const pictures = new Pictures(trials);
let position;
let shownAt;
let lastKey; // the one that ended the trial before
let leaving = false;

const groups = () => [...lines.querySelectorAll("fieldset:enabled")];
const unanswered = () => groups().filter((group) => !group.querySelector(":checked"));
const ticks = () => [...lines.querySelectorAll(":checked:enabled")].map((input) => [input.name, input.value]);
const say = (text) => shown.replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));

function point(group, focus = true) {
  lines.querySelector(".current")?.classList.remove("current");
  group?.classList.add("current");
  if (!focus || !group) return;
  // The whole line takes the focus: a ring round its first point would look like a default answer.
  group.tabIndex = -1;
  group.focus({ preventScroll: true });
  group.scrollIntoView({ block: "nearest" });
}

function setWaiting(waiting) {
  lines.disabled = waiting;
  form.classList.toggle("waiting", waiting);
}

function setWatching(watching) {
  $("#watch").hidden = !watching;
  form.classList.toggle("watching", watching);
}

async function show(next) {
  const hadFocus = lines.contains(document.activeElement);
  position = next;
  setWaiting(true);
  setWatching(false);
  for (const input of lines.querySelectorAll(":checked")) input.checked = false;
  $("#incomplete").hidden = true;
  form.classList.remove("incomplete");
  $("progress").value = position;
  const trial = trials[position];
  say(shown.dataset[trial ? "loading" : "saving"]);
  if (!trial) return;
  // Someone who skipped an image is not made to see it again.
  if (trial.shunned || outbox.read(trial.repeats)?.includes("&skip=")) return outbox.add(position, `position=${position}&skip=`);
  $("#count").textContent = `${position + 1} / ${trials.length}`;
  $("#practice").hidden = !trial.practice;
  form.classList.toggle("checking", Boolean(trial.check));
  $("#emotions")?.toggleAttribute("disabled", Boolean(trial.check));

  const image = await pictures.at(position);
  if (position !== next) return;
  const draft = JSON.parse(outbox.read("draft") ?? "{}");
  if (trial.clip) {
    shownAt = performance.now();
    const watched = watch(image, shown);
    // A draft means that it was watched before the page was reloaded.
    if (draft.position !== position) {
      setWatching(true);
      await watched;
      if (position !== next) return;
      setWatching(false);
    }
  } else if (image) shown.replaceChildren(Object.assign(image, { alt: shown.dataset.alt }));
  else say(trial.check);
  setWaiting(false);
  const { ticked = [], elapsed = 0 } = draft.position === position ? draft : {};
  for (const [name, value] of ticked) form.elements[name].value = value;
  shownAt = performance.now() - elapsed;
  lines.scrollTop = 0;
  point(unanswered()[0], hadFocus);
}

function saveDraft() {
  outbox.write("draft", JSON.stringify({ position, ticked: ticks(), elapsed: performance.now() - shownAt }));
}

function answer(fields) {
  const milliseconds = Math.round(performance.now() - shownAt);
  outbox.add(position, `${new URLSearchParams([["position", position], ["milliseconds", milliseconds], ...fields])}`);
}

outbox.addEventListener("change", () => {
  $("#offline").hidden = !outbox.offline;
  if (outbox.done >= trials.length && !leaving) {
    leaving = true;
    location.replace(location.pathname);
  }
  if (outbox.next !== position) show(outbox.next);
});

form.noValidate = true;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const skipping = event.submitter?.name === "skip";
  // Nobody has to sit through a clip that distresses them.
  if (lines.disabled && !(skipping && form.classList.contains("watching"))) return;
  if (!skipping && !unanswered().length) return answer(ticks());
  if (performance.now() - shownAt < DOUBLE_TAP_MS) return;
  if (skipping) return answer([["skip", ""]]);
  $("#incomplete").hidden = false;
  form.classList.add("incomplete");
  point(unanswered()[0]);
});

lines.addEventListener("change", ({ target }) => {
  saveDraft();
  const group = target.closest("fieldset");
  const below = groups()[groups().indexOf(group) + 1];
  const reveal = () => group.querySelector(":checked") && below?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  setTimeout(reveal, DOUBLE_TAP_MS);
  point(unanswered()[0] ?? group, false);
});
lines.addEventListener("focusin", ({ target }) => point(target.closest("fieldset"), false));

addEventListener("keydown", (event) => {
  // By the key's place, so that it works on layouts where digits need Shift or are in another script.
  const digit = /^[1-9]$/.test(event.key) ? event.key : /^Digit([1-9])$/.exec(event.code)?.[1];
  if (!digit || lines.disabled || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const group = lines.querySelector(".current") ?? unanswered()[0];
  const input = group?.querySelectorAll("input")[digit - 1];
  if (!input) return;
  event.preventDefault();
  if (digit === lastKey && performance.now() - shownAt < DOUBLE_TAP_MS) return;
  lastKey = undefined;
  const wasOpen = unanswered().includes(group);
  input.checked = true;
  saveDraft();
  if (unanswered().length) point(unanswered()[0]);
  else if (wasOpen) {
    lastKey = digit;
    answer(ticks());
  }
});

addEventListener("beforeunload", (event) => {
  if (outbox.offline) event.preventDefault();
});

outbox.send();
