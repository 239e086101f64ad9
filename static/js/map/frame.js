// The box that two or three axes span, and the adjectives' vectors in it. Filters never change it.

// In SDs: how far the longest vector reaches, and the room left round everything.
const REACH = 2.1;
const MARGIN = 0.15;
// An adjective that is nearly at right angles to every axis would only crowd the centre.
const SHORTEST = 0.15;
// With more single adjectives than this, labelling each one's low end would add only clutter.
const FEW = 6;

function spread(values) {
  let [count, sum, squares, least, most] = [0, 0, 0, Infinity, -Infinity];
  for (const value of values) {
    if (value === null) continue;
    [count, sum, squares] = [count + 1, sum + value, squares + value ** 2];
    [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  const centre = sum / count || 0;
  return { centre, sd: Math.sqrt(squares / count - centre ** 2) || 1, least, most };
}

function ticks([low, high]) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = power * [1, 2, 5, 10].find((times) => (high - low) / (power * times) <= 7);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

export function frameOf({ adjectives }, columns) {
  const spreads = columns.map(({ values }) => spread(values));
  const directions = adjectives.map((_, scale) => columns.map((column) => column.directions[scale] ?? 0));
  const longest = Math.max(0.5, ...directions.map((each) => Math.hypot(...each)));
  const stretch = REACH / longest;
  const vectors = adjectives
    .flatMap(({ low, high }, scale) =>
      [high, low || (adjectives.length <= FEW && `low ${high}`)].map((word, isLow) => ({
        key: `${scale} ${isLow}`,
        word,
        isLow,
        length: Math.hypot(...directions[scale]),
        tip: spreads.map(({ centre, sd }, at) => centre + (isLow ? -1 : 1) * directions[scale][at] * sd * stretch),
      })),
    )
    .filter(({ word, length }) => word && length >= SHORTEST)
    .sort((a, b) => b.length - a.length);
  const axes = spreads.map(({ centre, sd, least, most }, at) => {
    const reached = [centre - sd, centre + sd, ...vectors.map(({ tip }) => tip[at])];
    const range = [Math.min(least, ...reached) - MARGIN * sd, Math.max(most, ...reached) + MARGIN * sd];
    return { ...columns[at], centre, sd, range, ticks: ticks(range) };
  });
  return {
    axes,
    vectors,
    centre: axes.map(({ centre }) => centre),
    has: (row) => axes.every(({ values }) => values[row] !== null),
    place: (row) => axes.map(({ values }) => values[row]),
  };
}
