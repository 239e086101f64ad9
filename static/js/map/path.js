// A clip's path: a line through the predicted place of each keyframe, which is marked with its time.

import { isInside } from "./boxes.js";
import { counted } from "./dom.js";
import { placeLabel } from "./labels.js";
import { arrowhead, circle, line } from "./marks.js";

const MOST_LABELS = 24;
const DOT = 4.5;

// The keyframes that have a value on every axis of the frame.
export function stopsOf({ frame, details }) {
  const { seconds = [], places } = details?.path ?? {};
  return seconds
    .map((time, at) => ({ time, place: frame.axes.map(({ key }) => (key ? places[key]?.[at] : 0)) }))
    .filter(({ place }) => place.every(Number.isFinite));
}

export function aboutPath(stops) {
  const keyframes = counted(stops.length, "keyframe");
  return stops.length > 0 && `Its path through ${keyframes} is predicted from their pixels, and marked in seconds.`;
}

// `covered` is the boxes of its points and labels.
export function pathMarks(stops, theme, { project, area }, taken) {
  const points = stops.map(({ place }) => project(place));
  if (!points.length || points.flat().some(Number.isNaN)) return { marks: [], covered: [] };
  const [last, path] = [points.at(-1), line(...points)];
  const marks = [
    { path, stroke: theme.surface, width: 6.5 },
    { path, stroke: theme.second, width: 3 },
    // The first keyframe is hollow.
    ...points.map((point, at) => ({
      path: circle(point, DOT),
      fill: at ? theme.second : theme.surface,
      stroke: at ? theme.surface : theme.second,
      width: 1.5,
    })),
  ];
  const before = points.findLast(([x, y]) => Math.hypot(x - last[0], y - last[1]) > 1);
  if (before) {
    const short = (DOT + 0.5) / Math.max(DOT + 1, Math.hypot(last[0] - before[0], last[1] - before[1]));
    const tip = [0, 1].map((at) => last[at] + (before[at] - last[at]) * short);
    marks.push({ path: arrowhead(before, tip, 17), fill: theme.second, stroke: theme.surface });
  }
  const boxes = points.map(([x, y]) => ({ x, y, width: 4 * DOT, height: 4 * DOT }));
  const free = taken.length;
  taken.push(...boxes);
  const middle = [0, 1].map((at) => points.reduce((sum, point) => sum + point[at], 0) / points.length);
  const every = Math.ceil(points.length / MOST_LABELS);
  points.forEach((point, at) => {
    if ((at % every && point !== last) || !isInside(boxes[at], area)) return;
    const style = { text: `${stops[at].time.toFixed(1)} s`, size: 11, weight: 600, fill: theme.ink };
    const label = placeLabel(style, [middle[0], middle[1] + 1], point, { taken, area, theme });
    if (label) marks.push({ path: line(point, label.nearest), stroke: theme.second }, ...label.marks);
  });
  return { marks, covered: taken.slice(free) };
}
