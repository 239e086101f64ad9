// The form above the map, and the legend and counts below it.

import { byId, counted, element } from "./dom.js";
import { FILTERED_BY } from "./filters.js";
import { MOST_IDS, packIds } from "./view.js";

const TYPING_MS = 250;
const form = byId("controls");
const options = (columns) => columns.map(({ key, title }) => new Option(title, key));
const group = (label, columns) => (columns.length ? [element("optgroup", { label }, ...options(columns))] : []);

// The regions may come after the rest, once they have been fitted.
export function offerRegions({ regions }) {
  const fields = form.elements;
  for (const name of ["regions", "region"]) fields[name].closest("div").hidden = !regions;
  if (!regions) return;
  fields.regions.append(new Option("Drawn", "drawn"));
  fields.region.append(...regions.names.map((name) => new Option(name, name)));
  fields.colour.add(new Option("Likeliest region", "region"), 1);
}

export function setUpControls({ scene }, view, change) {
  const fields = form.elements;
  const axes = () => [
    ...group(
      "Factors",
      scene.axes.filter(({ factor }) => factor),
    ),
    ...group(
      "Scales",
      scene.axes.filter(({ factor }) => !factor),
    ),
  ];
  for (const name of ["x", "y", "z", "on"]) fields[name].append(...axes());
  if (scene.categories.length) fields.colour.append(new Option(`Category${scene.has_recognised ? ", given or recognised" : ""}`, "category"));
  fields.colour.append(...axes(), ...scene.comparisons.flatMap(({ title, columns }) => group(title, columns)));
  fields.category.append(...scene.categories.toSorted().map((name) => new Option(name, name)));
  if (scene.has_recognised) fields.category.labels[0].append(", given or recognised");
  fields.tag.append(...scene.tags.map(({ name }) => new Option(name, name)));
  fields.groups.append(...options(scene.comparisons));
  offerRegions(scene);
  const needs = {
    category: scene.categories.length,
    tag: scene.tags.length,
    groups: scene.comparisons.length,
    show: scene.rated < scene.images.id.length,
    z: scene.axes.length > 2,
    y: scene.axes.length > 1,
  };
  for (const [name, isNeeded] of Object.entries(needs)) fields[name].closest("div").hidden = !isNeeded;

  // A link may ask for something that this study, or this visitor, does not have.
  for (const field of form.querySelectorAll("select")) {
    if (![...field.options].some(({ value }) => value === view[field.name])) view[field.name] = view.usual[field.name];
  }
  if (!["3d", "2d", "table"].includes(view.view)) view.view = view.usual.view;

  let typing;
  form.addEventListener("input", ({ target: { name, value, type } }) => {
    if (name === "q") return value || change({ q: "", passed: [] });
    const reset = { x: { window: "" }, y: { window: "" } }[name];
    view[name] = value;
    clearTimeout(typing);
    const apply = () => change({ ...reset, page: "1" });
    if (["text", "number"].includes(type)) typing = setTimeout(apply, TYPING_MS);
    else apply();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (fields.q && fields.q.value !== view.q) change({ q: fields.q.value, passed: [], page: "1", sort: "" });
  });
  byId("unsearch").onclick = () => change({ q: "", passed: [] });
  byId("unfilter").onclick = () => change(Object.fromEntries(FILTERED_BY.map((name) => [name, view.usual[name]])));

  const menus = [...form.querySelectorAll("details")];
  addEventListener("pointerdown", ({ target }) => menus.forEach((menu) => (menu.open &&= menu.contains(target))), true);
  form.addEventListener("keydown", (event) => {
    const menu = event.target.closest("details[open]");
    if (event.key !== "Escape" || !menu) return;
    event.stopPropagation();
    menu.open = false;
    menu.firstElementChild.focus();
  });
}

function legendOf({ title, ramp, ends, swatches }) {
  const patch = (className, background) => {
    const made = element("i", { className });
    made.style.background = background;
    return made;
  };
  return [
    element("strong", {}, title),
    ...(ramp ? [element("span", {}, ends[0], patch("ramp", `linear-gradient(90deg, ${ramp})`), ends[1])] : []),
    ...swatches.map(({ text, colour }) => element("span", {}, patch("swatch", colour), text)),
  ];
}

export function tally({ scene, matching, placed, drawn, isFiltered }) {
  const number = (count) => count.toLocaleString("en");
  const shown = drawn ?? matching;
  const total = counted(scene.total, "image");
  return [
    shown.length === scene.total ? `All ${total}` : `${number(shown.length)} of ${total} shown`,
    isFiltered && shown.length < matching.length && `${number(matching.length)} pass the filters`,
    drawn && placed.length < matching.length && `${number(matching.length - placed.length)} lack a value on these axes`,
    drawn && drawn.length < placed.length && "zoom or filter for the rest",
  ]
    .filter(Boolean)
    .join(" · ");
}

export function showControls(state, searchUrl) {
  const { view, colours, selected, scene, isFiltered } = state;
  for (const [name, value] of Object.entries(view)) {
    const field = form.elements[name];
    const isBeingTyped = field === document.activeElement && field.matches("input");
    if (field && !isBeingTyped) field.value = value;
  }
  form.elements.z.disabled = view.view === "2d";
  form.elements.min.disabled = form.elements.max.disabled = !view.on;
  byId("filter").classList.toggle("active", isFiltered);
  byId("legend").replaceChildren(...(colours.legend && view.view !== "table" ? legendOf(colours.legend) : []));
  byId("kinds").hidden = scene.rated === scene.images.id.length || view.view === "table";
  byId("said").textContent = state.said;
  byId("searched").hidden = !state.said;
  byId("tally").textContent = tally(state);
  for (const button of form.querySelectorAll("[data-figure]")) button.disabled = view.view === "table";

  const isTooMany = selected.size > MOST_IDS;
  const limit = isTooMany ? `; a link, a search or an export takes ${MOST_IDS.toLocaleString("en")} at most` : "";
  byId("selection").hidden = !selected.size;
  byId("selected").textContent = `${counted(selected.size, "image")} selected${limit}`;
  for (const link of byId("selection").querySelectorAll("a")) {
    link.hidden = isTooMany;
    if (!isTooMany) link.href = `${searchUrl}?among=${packIds(selected)}${link.dataset.as}`;
  }
}
