// The emotion regions: each Gaussian as an ellipsoid on the axes shown, and one label for each region.

import { isInside } from "./boxes.js";
import { cholesky } from "./chosen.js";
import { distinct } from "./colours.js";
import { NARROW } from "./figure.js";
import { placeLabel, shortened } from "./labels.js";
import { line } from "./marks.js";

// The 68th percentile of χ², by the number of axes shown.
const CHI_SQUARED = [0, 0.9889, 2.2789, 3.5059];
const TURNS = Array.from({ length: 72 }, (_, at) => (at * Math.PI) / 36);
const BASIS = [0, 1, 2].map((at) => [0, 0, 0].with(at, 1));

const dot = (a, b) => a.reduce((sum, each, at) => sum + each * b[at], 0);
const unit = (vector) => vector.map((each) => (Math.hypot(...vector) > 1e-6 ? each / Math.hypot(...vector) : 0));
const ring = (u, v) => TURNS.map((turn) => u.map((each, at) => each * Math.cos(turn) + v[at] * Math.sin(turn)));
const shareOf = ({ shares }, region) => `${Math.round(100 * shares[region]) || "<1"}%`;

// Each has `out`, which takes a point of the unit sphere to its place in the frame.
export function ellipsoids({ scene: { regions }, view, frame }) {
  if (!regions || !view.regions) return [];
  const columns = frame.axes.map(({ key }) => regions.keys.indexOf(key));
  const shown = [...new Set(columns.filter((at) => at >= 0))];
  const radius = Math.sqrt(CHI_SQUARED[shown.length]);
  const wanted = regions.gaussians.filter(({ region }) => !view.region || regions.names[region] === view.region);
  return wanted.map(({ region, centre, covariance }) => {
    const lower = cholesky(shown.map((i) => shown.map((j) => covariance[i][j])));
    const out = (way) => columns.map((at) => (at < 0 ? 0 : centre[at] + radius * dot(lower[shown.indexOf(at)], way)));
    return { region, out, isSolid: shown.length === 3 };
  });
}

// The great circle that faces the viewer, whose image is the outline.
function outline(onScreen) {
  const [centre, nudged] = [onScreen([0, 0, 0]), BASIS.map((way) => onScreen(way.map((each) => each / 10)))];
  const [across, down] = [0, 1].map((at) => nudged.map((each) => each[at] - centre[at]));
  const u = unit(across);
  return ring(u, unit(down.map((each, at) => each - dot(down, u) * u[at]))).map(onScreen);
}

export function regionMarks({ ellipsoids, scene: { regions }, frame, theme }, { project, area }, taken) {
  const [under, over, labels, named] = [[], [], [], new Set()];
  for (const { region, out, isSolid } of ellipsoids) {
    const onScreen = (way) => project(out(way));
    const [edge, centre, colour] = [outline(onScreen), onScreen([0, 0, 0]), distinct(region)];
    const girths = isSolid ? BASIS.map((way, at) => ring(way, BASIS.at(at - 1)).map(onScreen)) : [];
    if ([edge, ...girths].flat(2).some(Number.isNaN)) continue;
    const path = `${line(...edge)}Z`;
    under.push({ path, fill: colour, alpha: 0.12 });
    under.push(...girths.map((girth) => ({ path: `${line(...girth)}Z`, stroke: colour, alpha: 0.35 })));
    over.push({ path, stroke: theme.surface, width: 4, alpha: 0.7 }, { path, stroke: colour, width: 2 });
    // The label goes above or below, whichever is away from the crowded middle.
    const down = centre[1] > project(frame.centre)[1] ? 1 : -1;
    const [end] = edge.filter(([x, y]) => isInside({ x, y }, area)).sort((a, b) => down * (b[1] - a[1]));
    if (named.has(region) || !end) continue;
    const text = `${shortened(regions.names[region], 34)} · ${shareOf(regions, region)}`;
    const style = { text, size: area.right < NARROW ? 10.5 : 13, weight: 600, fill: theme.ink };
    const label = placeLabel(style, centre, end, { taken, area, theme });
    if (!label) continue;
    named.add(region);
    const [plate, words] = label.marks;
    over.push({ path: line(end, label.nearest), stroke: colour, width: 2 });
    labels.push({ ...plate, stroke: colour, width: 2, alpha: 0.95 }, words);
  }
  return { under, over, labels };
}

export function aboutRegions({ ellipsoids, scene: { regions }, view }) {
  if (!ellipsoids.length || view.view === "table") return [];
  const shape = ellipsoids[0].isSolid ? "ellipsoid" : "ellipse";
  return [`Each ${shape} holds 68% of its Gaussian; a label gives the region's share of the ${regions.shared}.`];
}
