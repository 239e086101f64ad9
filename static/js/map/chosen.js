// The chosen image: how sure its place is, and where two groups put it. Each is drawn about its own centre.

import { placeLabel, shortened } from "./labels.js";
import { arrowhead, circle, line } from "./marks.js";
import { aboutPath, stopsOf } from "./path.js";

// The 95th percentile of χ², by the number of factors shown.
const CHI_SQUARED = [0, 3.8415, 5.9915, 7.8147];
const DIRECTIONS = 400;

export function cholesky(matrix) {
  const lower = matrix.map(() => matrix.map(() => 0));
  matrix.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = row[j] - lower[i].reduce((sum, each, at) => (at < j ? sum + each * lower[j][at] : sum), 0);
      lower[i][j] = i === j ? Math.sqrt(Math.max(rest, 0)) : lower[j][j] && rest / lower[j][j];
    }
  });
  return lower;
}

// Evenly spread over a sphere, by the golden angle. Its first two, or one, coordinates fill a disc or a line.
const SPHERE = Array.from({ length: DIRECTIONS }, (_, at) => {
  const height = 1 - (2 * at + 1) / DIRECTIONS;
  const [radius, turn] = [Math.sqrt(1 - height ** 2), at * 2.399963];
  return [radius * Math.cos(turn), radius * Math.sin(turn), height];
});

function outline(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  return [sorted, sorted.toReversed()].flatMap((run) => {
    const chain = [];
    for (const point of run) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain;
  });
}

// The details as places in the frame. A region covers the factors shown, and intervals cover the other axes.
export function geometry({ frame, chosen, details, comparison }) {
  if (!details || !frame.has(chosen)) return {};
  const place = frame.place(chosen);
  const { region, intervals, shifts } = details;
  const inRegion = frame.axes.map(({ key }) => region?.keys.indexOf(key) ?? -1);
  const factors = [...new Set(inRegion.filter((at) => at >= 0))];
  const result = { stops: stopsOf({ frame, details }) };
  if (factors.length) {
    const lower = cholesky(factors.map((i) => factors.map((j) => region.covariance[i][j])));
    const radius = Math.sqrt(CHI_SQUARED[factors.length]);
    const out = (way) =>
      inRegion.map((factor, axis) => {
        if (factor < 0) return place[axis];
        const offset = lower[factors.indexOf(factor)].reduce((sum, each, at) => sum + each * way[at], 0);
        return region.centre[factor] + radius * offset;
      });
    result.region = { centre: out([0, 0, 0]), surface: SPHERE.map(out) };
  }
  result.bars = frame.axes.flatMap(({ key, factor }, axis) =>
    inRegion[axis] < 0 && intervals[key] ? { factor, ends: intervals[key].map((end) => place.with(axis, end)) } : [],
  );
  const means = shifts[comparison?.key];
  const lacking = frame.axes.filter(({ key }) => !Number.isFinite(means?.[0][key]));
  if (lacking.length < frame.axes.length) {
    const ends = means.map((each) => frame.axes.map(({ key }, axis) => each[key] ?? place[axis]));
    result.shift = { ends, comparison, lacking: lacking.map(({ title }) => title).filter(Boolean) };
  }
  return result;
}

export function explained({ geometry: { region, bars = [], shift, stops = [] }, showsChosen, chosen, scene }) {
  if (!showsChosen) return [];
  const estimate = chosen < scene.rated ? "pooled estimate" : "prediction";
  const roughly = bars.some(({ factor }) => factor) ? " (approximate on a factor)" : "";
  return [
    aboutPath(stops),
    region && "The shaded region is the 95% region of its plain mean (+); the dot is its pooled estimate.",
    bars.length && `The bars are the 95% intervals of its ${estimate}${roughly}.`,
    shift && `The arrow runs between two groups' plain means (${shift.comparison.title}), and includes their noise.`,
    shift?.lacking.length && `The groups cannot be compared on ${shift.lacking.join(" or ")}.`,
  ].filter(Boolean);
}

export function uncertainty({ region, bars = [], shift }, theme, { project, area }, taken) {
  const [marks, covered] = [[], []];
  const stroked = (path, stroke, width) => [
    { path, stroke: theme.surface, width: width + 2.5 },
    { path, stroke, width },
  ];
  if (region) {
    const [edge, [x, y]] = [outline(region.surface.map(project)), project(region.centre)];
    const path = `${line(...edge)}Z`;
    marks.push({ path, fill: theme.accent, alpha: 0.18 }, { path, stroke: theme.accent, width: 1.2 });
    marks.push({ path: line([x - 4, y], [x + 4, y]) + line([x, y - 4], [x, y + 4]), stroke: theme.accent, width: 1.5 });
    covered.push(...edge);
  }
  const whiskers = bars.map(({ ends }) => ends.map(project));
  if (whiskers.length) {
    marks.push(
      ...stroked(
        whiskers.map((ends) => line(...ends) + ends.map((end) => circle(end, 1)).join("")).join(""),
        theme.accent,
        2,
      ),
    );
    covered.push(...whiskers.flat());
  }
  const ends = shift?.ends.map(project) ?? [];
  covered.push(...ends);
  if (covered.flat().some(Number.isNaN)) return { marks: [], covered: [] };
  if (shift) {
    marks.push(...stroked(line(...ends) + circle(ends[0], 2) + arrowhead(...ends, 7), theme.second, 2));
    ends.forEach((end, at) => {
      const style = { text: shortened(shift.comparison.groups[at]), size: 12, weight: 600, fill: theme.second };
      marks.push(...(placeLabel(style, ends[1 - at], end, { taken, area, theme })?.marks ?? []));
    });
  }
  return { marks, covered };
}
