// The adjectives' vectors. Words that mean much the same point much the same way, so labels step aside for each other.

import { isInside, movedInside, overlap } from "./boxes.js";
import { NARROW } from "./figure.js";
import { arrowhead, crossbar, line, rectangle, widthOf } from "./marks.js";

const LONGEST = 28;
// Labels stand round the cloud, this many SDs out, and so leave its middle to the pictures.
const RIM = 2.35;
// Where a label may go, nearest first: so many lines outward, and sideways.
const STEPS = [0, 1, 2, 3, 4, -1, -2, -3, -4, -5]
  .flatMap((out) => Array.from({ length: 21 }, (_, at) => [out, (at - 10) / 2]))
  .sort((a, b) => cost(a) - cost(b));

function cost([out, aside]) {
  return Math.hypot(out * (out < 0 ? 1.6 : 1), aside);
}

export const shortened = (text, most = LONGEST) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;

// A label with its box, just beyond `tip` as seen from `from`. It tries the step that it `had` before any other.
export function placeLabel(style, from, tip, { taken, area, theme }, had) {
  const size = { width: widthOf(style, theme.font) + 10, height: style.size + 6 };
  const length = Math.hypot(tip[0] - from[0], tip[1] - from[1]) || 1;
  const [dx, dy] = [(tip[0] - from[0]) / length, (tip[1] - from[1]) / length];
  const clear = 4 + Math.min(size.width / 2 / Math.abs(dx), size.height / 2 / Math.abs(dy), size.width);
  for (const step of had ? [had, ...STEPS] : STEPS) {
    const [out, aside] = [clear + step[0] * size.height, step[1] * (size.height + 1)];
    const box = movedInside({ ...size, x: tip[0] + dx * out - dy * aside, y: tip[1] + dy * out + dx * aside }, area);
    if (taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    const nearest = [
      ["x", "width"],
      ["y", "height"],
    ].map(([centre, side], at) =>
      Math.max(box[centre] - box[side] / 2, Math.min(box[centre] + box[side] / 2, tip[at])),
    );
    const plate = { path: rectangle(box, 5), fill: theme.surface, alpha: 0.88 };
    return { step, nearest, marks: [plate, { ...style, x: box.x, y: box.y }] };
  }
}

// Where a line that starts inside the area leaves it, or else its own end.
function cropped(from, to, { left, top, right, bottom }) {
  const shares = [
    [left, right],
    [top, bottom],
  ].map(([low, high], at) =>
    to[at] < low || to[at] > high ? (Math.max(low, Math.min(high, to[at])) - from[at]) / (to[at] - from[at]) : 1,
  );
  return [0, 1].map((at) => from[at] + (to[at] - from[at]) * Math.min(...shares));
}

// `steps` remembers where each label went, so that it stays there while the map turns.
export function adjectives({ frame, theme, view }, { project, area }, taken, steps) {
  const centre = project(frame.centre);
  if (view.words === "none" || Number.isNaN(centre[0])) return { under: [], over: [] };
  const sds = frame.axes.map(({ centre, sd }, axis) => project(frame.centre.with(axis, centre + sd / 10)));
  const radii = [0, 1].map((at) => 10 * RIM * Math.hypot(...sds.map((each) => each[at] - centre[at])));
  const seesCentre = isInside({ x: centre[0], y: centre[1] }, area);
  const inner = { left: area.left + 8, top: area.top + 8, right: area.right - 8, bottom: area.bottom - 8 };
  const size = area.right < NARROW ? 10.5 : 13;
  const [under, over, words] = [[], [], []];
  for (const { key, word, isLow, length, tip } of frame.vectors) {
    const end = project(tip);
    if ((isLow && view.words === "high") || Number.isNaN(end[0])) continue;
    const stroke = isLow ? theme.quiet : theme.ink;
    const head = isLow ? crossbar(centre, end, 3.5) : arrowhead(centre, end, 7);
    under.push({ path: line(centre, end), stroke, alpha: isLow ? 0.3 : 0.5 });
    // Over the pictures a line is faint, but its head is not.
    over.push(
      { path: line(centre, end), stroke: theme.surface, alpha: 0.3 },
      { path: head, stroke: theme.surface, width: 2.5, alpha: 0.7 },
      { path: head, fill: stroke, stroke },
    );
    // How much of the way to the rim the line goes on the screen. One that points at the viewer says little.
    const share = Math.min(1, Math.hypot(...radii.map((radius, at) => (end[at] - centre[at]) / radius)) || 1);
    const onRim = [0, 1].map((at) => centre[at] + (end[at] - centre[at]) / share);
    const anchor = seesCentre ? cropped(centre, onRim, inner) : end;
    if (!isInside({ x: anchor[0], y: anchor[1] }, area)) continue;
    const isWeak = length < 0.4;
    const style = {
      text: shortened(word),
      size: isWeak ? size * 0.9 : size,
      weight: isLow || isWeak ? 400 : 600,
      fill: stroke,
      alpha: Math.min(1, 0.5 + 1.5 * share),
    };
    const label = placeLabel(style, centre, anchor, { taken, area, theme }, steps.get(key));
    steps.set(key, label?.step);
    if (!label) continue;
    under.push({ path: line(end, label.nearest), stroke: theme.edge, dash: [1, 3] });
    words.push(...label.marks);
  }
  return { under, over: [...over, ...words] };
}
