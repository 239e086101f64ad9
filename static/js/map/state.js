// What a view comes to: the frame, the colours, and which images pass, stand out or fade.

import { geometry } from "./chosen.js";
import { colouring } from "./colours.js";
import { counted } from "./dom.js";
import { FILTERED_BY, shuffled, testsOf } from "./filters.js";
import { frameOf } from "./frame.js";
import { ellipsoids } from "./regions.js";
import { searchOf } from "./view.js";

export const RANK_OF_SELECTED = 1000;

// Going through a large collection takes a while, so each part is kept until what it depends on changes.
const remembered = new Map();

function remember(name, key, make) {
  if (remembered.get(name)?.key !== key) remembered.set(name, { key, value: make() });
  return remembered.get(name).value;
}

// The rank of each result by its id, and what to say about them.
async function results(query, source) {
  if (!query || !source.search) return { lit: new Map(), said: "" };
  const {
    ids = [],
    note = "",
    problem,
  } = await source.search(query).catch(({ message }) => {
    remembered.delete("results");
    return { problem: message };
  });
  const lit = new Map(ids.filter((id) => source.rows.has(id)).map((id, at) => [id, at + 1]));
  return { lit, said: problem ?? `${counted(lit.size, "best result")} lit. ${note}` };
}

// The colour of an image's frame, and its rank in the queue for a picture. Under a legend, colours are taken.
function highlighter(ids, { neighbours, lit, selected }, hasLegend) {
  return (row) => {
    if (neighbours.includes(ids[row])) return { tone: hasLegend ? "ink" : "accent", rank: 0 };
    if (lit.has(ids[row])) return { tone: hasLegend ? "ink" : "second", rank: lit.get(ids[row]) };
    if (selected.has(ids[row])) return { tone: lit.size ? "ink" : undefined, rank: RANK_OF_SELECTED };
  };
}

export async function stateOf(view, source, { theme, selected, chosen, neighbours, details }) {
  const { scene, columns } = source;
  const ids = scene.images.id;
  const keys = [view.x, view.y, view.z].slice(0, view.view === "3d" ? 3 : 2);
  const needed = new Set([...keys, view.colour, view.on, view.view === "table" && view.z]);
  const query = searchOf(view);
  const [{ lit, said }] = await Promise.all([
    remember("results", query, () => results(query, source)),
    ...[...needed].filter((key) => columns.has(key)).map((key) => source.load(columns.get(key))),
  ]);

  // A study with a single scale has nothing to put on a second axis.
  const axis = (key) => columns.get(key) ?? { key, title: "", values: ids.map(() => 0), directions: [] };
  const frame = remember("frame", keys.join(), () => frameOf(scene, keys.map(axis)));
  const colours = remember("colours", view.colour + theme.accent, () => colouring(view.colour, source, theme));
  const [tests, filters] = [testsOf(view, source), JSON.stringify(FILTERED_BY.map((name) => view[name]))];
  const order = remember("order", "", () => shuffled(ids));
  const matching = remember("matching", filters, () => order.filter((row) => tests.every((test) => test(row))));
  const placed = remember("placed", filters + keys, () => matching.filter(frame.has));
  const highlight = highlighter(ids, { neighbours, lit, selected }, Boolean(colours.legend));
  const comparison = columns.get(view.colour)?.comparison ?? scene.comparisons.find(({ key }) => key === view.groups);
  return {
    ...{ scene, view, theme, frame, colours, matching, placed, lit, said, selected, chosen, highlight },
    isFiltered: tests.length > 0,
    isPinned: (row) => row === chosen || lit.has(ids[row]) || neighbours.includes(ids[row]),
    isDimmed: (row) => (lit.size > 0 || selected.size > 0) && row !== chosen && !highlight(row),
    ellipsoids: ellipsoids({ scene, view, frame }),
    geometry: geometry({ frame, chosen, comparison, details }),
  };
}
