// Which images the view asks for, and which of those are drawn when there are too many.

const fold = (text) => text.normalize("NFKC").toLowerCase();

export const FILTERED_BY = ["show", "category", "tag", "region", "name", "on", "min", "max"];

// Each gives a test of a row, or nothing if the view does not use it.
const FILTERS = [
  ({ show }, { scene }) => show !== "both" && ((row) => row < scene.rated === (show === "rated")),
  ({ category }, { scene }) => category && ((row) => scene.categories[scene.images.category[row]] === category),
  ({ tag }, { scene }) => {
    const rows = tag && new Set(scene.tags.find(({ name }) => name === tag)?.rows);
    return rows && ((row) => rows.has(row));
  },
  ({ region }, { scene: { regions } }) => region && regions && ((row) => regions.names[regions.of[row]] === region),
  ({ name }, { scene }) => {
    const part = fold(name.trim());
    return part && ((row) => fold(scene.images.name[row]).includes(part));
  },
  ({ on, min, max }, { columns }) => {
    const values = (min || max) && columns.get(on)?.values;
    const [low, high] = [min ? Number(min) : -Infinity, max ? Number(max) : Infinity];
    return values && ((row) => values[row] !== null && values[row] >= low && values[row] <= high);
  },
];

export const testsOf = (view, source) => FILTERS.map((filter) => filter(view, source)).filter(Boolean);

// Every row, in an order that looks random but depends only on ids. Any first part of it is a fair sample.
export function shuffled(ids) {
  const keys = Uint32Array.from(ids, (id) => {
    const mixed = Math.imul(id ^ (id >>> 15), 0x85ebca6b);
    return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  });
  return [...ids.keys()].sort((a, b) => keys[a] - keys[b]);
}

// The first rows that are in sight, and every row that is pinned.
export function sample(rows, most, isPinned, isInSight) {
  if (rows.length <= most) return rows;
  const drawn = rows.filter(isPinned);
  for (const row of rows) {
    if (drawn.length >= most) break;
    if (!isPinned(row) && isInSight(row)) drawn.push(row);
  }
  return drawn;
}
