// The view is everything that the user has chosen. The URL holds whatever differs from the defaults.

export const MOST_IDS = 2000;
const DEFAULTS = {
  view: "3d",
  x: "",
  y: "",
  z: "",
  camera: "",
  window: "",
  colour: "",
  pictures: "medium",
  words: "both",
  regions: "",
  groups: "",
  show: "both",
  category: "",
  tag: "",
  region: "",
  name: "",
  on: "",
  min: "",
  max: "",
  q: "",
  image: "",
  among: "",
  sort: "",
  page: "1",
};
// These belong to a search, and pass through the map untouched.
const OF_SEARCH = ["more", "less", "like", "example", "group", "cosine", "unrated"];

export function readView(defaults) {
  const asked = new URLSearchParams(location.search);
  const usual = { ...DEFAULTS, ...defaults };
  const view = Object.fromEntries(Object.entries(usual).map(([name, value]) => [name, asked.get(name) ?? value]));
  return { ...view, usual, passed: [...asked].filter(([name]) => OF_SEARCH.includes(name)) };
}

export function writeView(view) {
  const changed = Object.keys(DEFAULTS).filter((name) => view[name] !== view.usual[name]);
  const query = new URLSearchParams([...changed.map((name) => [name, view[name]]), ...view.passed]);
  const url = new URL(location.href);
  url.search = query.toString().replaceAll("%2C", ",");
  if (url.href !== location.href) history.replaceState(null, "", url);
}

export function searchOf(view) {
  const isSearch = view.q.trim() || view.passed.some(([name]) => ["more", "like", "example"].includes(name));
  return isSearch ? new URLSearchParams([["q", view.q], ...view.passed]).toString() : "";
}

// Ids travel sorted, as base-36 differences.
export const packIds = (ids) =>
  [...ids]
    .sort((a, b) => a - b)
    .map((id, at, all) => (id - (all[at - 1] ?? 0)).toString(36))
    .join(".");

export function unpackIds(text) {
  let id = 0;
  return text ? text.split(".").map((step) => (id += parseInt(step, 36))) : [];
}

export function unpackNumbers(text, count) {
  const numbers = text.split(",").map(parseFloat);
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}
