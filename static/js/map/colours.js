// The page's own colours, and colouring images by a column, category or region. All are safe for colour-blind readers.

// Okabe and Ito's, with one of Tol's in place of black.
const DISTINCT = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d8cb2a", "#882255"];
const VIRIDIS = ["#482475", "#414487", "#2a788e", "#22a884", "#7ad151", "#fde725"];
const BLUE_ORANGE = ["#0b5fa5", "#6aaed6", "#d9d9d6", "#f5a94e", "#b84e00"];
const NONE = "#8c9096";
const SHADES = 64;

export function themeOf(element) {
  const style = getComputedStyle(element);
  const names = ["ink", "quiet", "line", "edge", "accent", "second", "surface", "sunken"];
  const colours = names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return { ...Object.fromEntries(colours), font: style.fontFamily };
}

function shade(stops, share) {
  const place = share * (stops.length - 1);
  const from = Math.min(Math.floor(place), stops.length - 2);
  const channels = [1, 3, 5].map((at) => {
    const [a, b] = [stops[from], stops[from + 1]].map((hex) => parseInt(hex.slice(at, at + 2), 16));
    return Math.round(a + (b - a) * (place - from));
  });
  return `rgb(${channels})`;
}

export const distinct = (index) => DISTINCT[index] ?? NONE;

// Each row has the index of its name, or -1.
function byName(title, names, indices) {
  const swatches = names.slice(0, DISTINCT.length).map((text, at) => ({ text, colour: DISTINCT[at] }));
  if (indices.some((at) => !DISTINCT[at])) swatches.push({ text: "Other", colour: NONE });
  return { of: (row) => distinct(indices[row]), legend: { title, swatches } };
}

// The ramp spans the middle 98%, so that a few extreme images do not leave the rest all alike.
function byColumn({ title, values, comparison, towards }) {
  const known = Float64Array.from(values.filter((value) => value !== null)).sort();
  const cut = Math.floor(known.length / 100);
  let [low, high] = [known[cut] ?? 0, known.at(-1 - cut) ?? 0];
  if (towards) [low, high] = [-Math.max(-low, high), Math.max(-low, high)];
  const ramp = Array.from({ length: SHADES }, (_, at) => shade(towards ? BLUE_ORANGE : VIRIDIS, at / (SHADES - 1)));
  const share = (value) => (high > low ? Math.min(1, Math.max(0, (value - low) / (high - low))) : 0.5);
  const number = (value) => String(Number(value.toPrecision(Math.abs(value) < 10 ? 2 : 3)));
  const ends = towards
    ? comparison.groups.toReversed().map((group) => `${group} +${number(high)}`)
    : [low, high].map(number);
  const about = towards ? `Who rates it higher on “${towards}”` : title;
  return {
    of: (row) => (values[row] === null ? NONE : ramp[Math.round(share(values[row]) * (SHADES - 1))]),
    legend: {
      title: comparison ? `${about} (${comparison.title})` : title,
      ramp,
      ends,
      swatches: known.length < values.length ? [{ text: "No value", colour: NONE }] : [],
    },
  };
}

export function colouring(key, { scene, columns }, theme) {
  if (key === "category") return byName("Category", scene.categories, scene.images.category);
  if (key === "region" && scene.regions) return byName("Likeliest region", scene.regions.names, scene.regions.of);
  if (columns.has(key)) return byColumn(columns.get(key));
  return { of: (row) => scene.images.colour[row] || theme.accent };
}
