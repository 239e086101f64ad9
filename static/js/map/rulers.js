// The names and ticks of the 3D box's axes, along its outer edges. Plotly's own are blurred, and get cut off.

import { isInside, movedInside, overlap } from "./boxes.js";
import { NARROW } from "./figure.js";
import { shortened } from "./labels.js";
import { line, widthOf } from "./marks.js";

const UP = 1;

function outerEdge(axes, along, project) {
  const others = [0, 1, 2].filter((at) => at !== along);
  const edges = [
    [0, 0],
    [0, 1],
    [1, 0],
    [1, 1],
  ].map((sides) => (value) => {
    const place = axes.map(({ range }, at) => (at === along ? value : range[sides[others.indexOf(at)]]));
    return project(place);
  });
  const middle = (axes[along].range[0] + axes[along].range[1]) / 2;
  const outerness = (edge) => (along === UP ? -edge(middle)[0] : edge(middle)[1]);
  return { middle, at: edges.reduce((best, edge) => (outerness(edge) > outerness(best) ? edge : best)) };
}

export function rulers({ frame: { axes }, theme }, { project, area }, taken) {
  if (axes.length < 3) return [];
  const centre = project(axes.map(({ range }) => (range[0] + range[1]) / 2));
  const halo = { stroke: theme.surface, width: 4 };
  return axes.flatMap(({ title, range, ticks }, along) => {
    const edge = outerEdge(axes, along, project);
    const [from, to, middle] = [...range, edge.middle].map(edge.at);
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (!(length > 30)) return [];
    const slope = Math.atan((to[1] - from[1]) / (to[0] - from[0]));
    const angle = along === UP && slope > 0 ? slope - Math.PI : slope;
    const normal = [-Math.sin(angle), Math.cos(angle)];
    const side = Math.sign(normal[0] * (middle[0] - centre[0]) + normal[1] * (middle[1] - centre[1])) || 1;
    const beside = ([x, y], gap) => ({ x: x + side * gap * normal[0], y: y + side * gap * normal[1] });
    const name = { text: shortened(title, 48), size: area.right < NARROW ? 11 : 12.5, weight: 500, angle };
    const width = widthOf(name, theme.font);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const size = { width: Math.abs(width * cos) + 14, height: Math.abs(width * sin) + 14 };
    // A name that is longer than its edge starts where the edge does, at the end nearer the side of the screen.
    const spare = (Math.max(0, width - length) / 2) * Math.sign(sin);
    const wanted = beside([middle[0] - spare * cos, middle[1] - spare * sin], 31);
    const { x, y } = movedInside({ ...wanted, ...size }, area);
    const covered = Array.from({ length: width / 10 + 2 }, (_, at) => 10 * at - width / 2).map((along) => ({
      x: x + along * cos,
      y: y + along * sin,
      width: 12,
      height: 12,
    }));
    const numbers = ticks
      .filter((_, at) => length > 22 * ticks.length || at % 2)
      .map((tick) => ({ text: String(tick).replace("-", "−"), size: 10.5, ...beside(edge.at(tick), 11) }))
      .filter(
        (mark) => isInside(mark, area) && !covered.some((box) => overlap(box, { ...mark, width: 10, height: 8 })),
      );
    taken.push(...covered, ...numbers.map(({ x, y }) => ({ x, y, width: 10, height: 8 })));
    return [
      { path: line(from, to), stroke: theme.edge, alpha: 0.6 },
      ...numbers.map((mark) => ({ ...mark, ...halo, fill: theme.quiet })),
      { ...name, ...halo, x, y, fill: theme.accent },
    ];
  });
}
