// The adjectives' vectors. Words that mean much the same point much the same way, so labels step aside for each other.

import { isInside, movedInside, overlap } from "./boxes.js";
import { NARROW } from "./figure.js";
import { arrowhead, circle, line, rectangle, widthOf } from "./marks.js";

const LONGEST = 28;
// Where a label may go, nearest first: so many lines up or down, and outward.
const STEPS = [0, 1, 2, 3, 4, 5, -1, -2, -3]
  .flatMap((out) => [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6].map((down) => [out, down]))
  .sort((a, b) => cost(a) - cost(b));

function cost([out, down]) {
  return Math.hypot(out * (out < 0 ? 2.5 : 1.3), down);
}

export const shortened = (text, most = LONGEST) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

// A label with its box, just beyond `tip` as seen from `from`. It tries the step that it `had` before any other.
export function placeLabel(style, from, tip, { taken, area, theme }, had) {
  const size = { width: widthOf(style, theme.font) + 10, height: style.size + 6 };
  const length = Math.hypot(tip[0] - from[0], tip[1] - from[1]) || 1;
  const [dx, dy] = [(tip[0] - from[0]) / length, (tip[1] - from[1]) / length];
  const clear = 4 + Math.min(size.width / 2 / Math.abs(dx), size.height / 2 / Math.abs(dy), size.width);
  for (const step of had ? [had, ...STEPS] : STEPS) {
    const out = clear + step[0] * size.height;
    const box = movedInside({ ...size, x: tip[0] + dx * out, y: tip[1] + dy * out + step[1] * (size.height + 1) }, area);
    if (taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    const nearest = [["x", "width"], ["y", "height"]].map(([centre, side], at) =>
      Math.max(box[centre] - box[side] / 2, Math.min(box[centre] + box[side] / 2, tip[at])),
    );
    const leader = { path: line(tip, nearest), stroke: theme.quiet, width: 0.8, dash: [1, 2] };
    const plate = { path: rectangle(box, 5), fill: theme.surface, alpha: 0.88 };
    return { step, leader, marks: [plate, { ...style, x: box.x, y: box.y }] };
  }
}

// Where a line that starts inside the area leaves it, or else its own end.
function cropped(from, to, { left, top, right, bottom }) {
  const shares = [[left, right], [top, bottom]].map(([low, high], at) =>
    to[at] < low || to[at] > high ? (Math.max(low, Math.min(high, to[at])) - from[at]) / (to[at] - from[at]) : 1,
  );
  return [0, 1].map((at) => from[at] + (to[at] - from[at]) * Math.min(...shares));
}

// `steps` remembers where each label went, so that it stays there while the map turns.
export function adjectives({ frame, theme, view }, { project, area }, taken, steps) {
  const [lines, words] = [[], []];
  const centre = project(frame.centre);
  const seesCentre = isInside({ x: centre[0], y: centre[1] }, area);
  const size = area.right < NARROW ? 10.5 : 13;
  for (const { key, word, isLow, length, tip: place } of frame.vectors) {
    const end = project(place);
    if (view.words === "none" || (isLow && view.words === "high") || Number.isNaN(centre[0] + end[0])) continue;
    const tip = seesCentre ? cropped(centre, end, area) : end;
    const stroke = isLow ? theme.quiet : theme.ink;
    const path = line(centre, end);
    // Over the pictures the line is faint, until its last stretch.
    const last = line([0, 1].map((at) => end[at] + (centre[at] - end[at]) * 0.14), end);
    const head = isLow ? circle(end, 2) : arrowhead(centre, end, 8);
    lines.push(
      { path, stroke: theme.surface, width: 2.5, alpha: 0.28 },
      { path, stroke, width: 1, alpha: isLow ? 0.3 : 0.45 },
      { path: last + head, stroke: theme.surface, width: 3, alpha: 0.7 },
      { path: last, stroke, width: 1.2 },
      { path: head, fill: stroke },
    );
    if (!isInside({ x: Math.round(tip[0]), y: Math.round(tip[1]) }, area)) continue;
    const style = { text: shortened(word), size: length < 0.4 ? size - 1 : size, weight: isLow ? 400 : 600, fill: stroke };
    const label = placeLabel(style, centre, tip, { taken, area, theme }, steps.get(key));
    steps.set(key, label?.step);
    if (label) lines.push(label.leader), words.push(...label.marks);
  }
  return [...lines, ...words];
}
