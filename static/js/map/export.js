// The map as a figure: Plotly's own image of the plot, under the overlay's marks and over a caption.

import { explained } from "./chosen.js";
import { tally } from "./controls.js";
import { element } from "./dom.js";
import { asSvg, circle, diamond, paint, rectangle, svgElement, widthOf } from "./marks.js";
import { aboutRegions } from "./regions.js";

const SCALE = 4;
const [MARGIN, LINE] = [14, 20];

// The legend and the counts, flowed into lines under the plot.
function caption(state, width, top) {
  const { scene, theme, colours, view, lit } = state;
  const marks = [];
  let [x, y] = [MARGIN, top + LINE / 2];
  const newLine = () => x > MARGIN && ([x, y] = [MARGIN, y + LINE]);
  const add = (size, draw, gap = 5) => {
    if (x + size > width - MARGIN) newLine();
    marks.push(...[draw(x + size / 2)].flat());
    x += size + gap;
  };
  const words = (text, style, gap = 14) => {
    const mark = { text, size: 12, fill: theme.quiet, ...style };
    add(widthOf(mark, theme.font), (x) => ({ ...mark, x, y }), gap);
  };
  const patch = (x, width, fill) => ({ path: rectangle({ x, y, width, height: 10 }, 0), fill });
  const strong = { weight: 600, fill: theme.ink };
  if (colours.legend) {
    const { title, ramp, ends, swatches } = colours.legend;
    words(title, strong);
    if (ramp) {
      words(ends[0], {}, 5);
      add(2 * ramp.length, (middle) => ramp.map((colour, at) => patch(middle - ramp.length + 2 * at + 1, 2.5, colour)));
      words(ends[1]);
    }
    for (const { text, colour } of swatches) {
      add(10, (x) => patch(x, 10, colour));
      words(text);
    }
    newLine();
  }
  words(scene.study.name, strong);
  if (scene.study.simulated) words("Simulated data", { weight: 600, fill: theme.second });
  words(tally(state).replace(" · zoom or filter for the rest", ""));
  if (scene.rated < scene.images.id.length) {
    for (const [text, shape] of [
      ["Rated", circle],
      ["Predicted", diamond],
    ]) {
      add(9, (x) => ({ path: shape([x, y], 4), stroke: theme.ink }));
      words(text);
    }
  }
  if (lit.size) words(view.q ? `Framed: the best matches for “${view.q}”` : "Framed: the best matches");
  for (const sentence of aboutRegions(state)) {
    newLine();
    for (const word of sentence.split(" ")) words(word, {}, 3.5);
  }
  if (state.showsChosen) {
    newLine();
    words(scene.images.name[state.chosen], strong, 6);
    for (const word of explained(state).join(" ").split(" ")) words(word, {}, 3.5);
  }
  return { marks, height: y + LINE };
}

export async function saveFigure(format, plot, overlay) {
  const { state } = overlay;
  const { theme, scene } = state;
  const { clientWidth: width, clientHeight: plotHeight } = plot.element;
  const href = await plot.image(format, SCALE);
  const { marks, height } = caption(state, width, plotHeight + 4);
  let blob;
  if (format === "svg") {
    const parsed = () =>
      new DOMParser().parseFromString(decodeURIComponent(href.replace(/^.*?,/, "")), "image/svg+xml");
    const svg = svgElement(
      "svg",
      { width, height, viewBox: `0 0 ${width} ${height}` },
      svgElement("rect", { width, height, fill: theme.surface }),
      plot.isFlat ? parsed().documentElement : svgElement("image", { href, width, height: plotHeight }),
      svgElement("clipPath", { id: "area" }, svgElement("path", { d: overlay.outline })),
      svgElement("g", { "clip-path": "url(#area)" }, asSvg(overlay.marks(), theme.font)),
      asSvg(marks, theme.font),
    );
    blob = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  } else {
    const [base, canvas] = [
      element("img", { src: href }),
      element("canvas", { width: width * SCALE, height: height * SCALE }),
    ];
    await base.decode();
    const context = Object.assign(canvas.getContext("2d"), { fillStyle: theme.surface, imageSmoothingQuality: "high" });
    context.scale(SCALE, SCALE);
    context.fillRect(0, 0, width, height);
    context.drawImage(base, 0, 0, width, plotHeight);
    paint(context, marks, theme.font);
    context.clip(new Path2D(overlay.outline));
    paint(context, overlay.marks(), theme.font);
    blob = await new Promise((resolve) => canvas.toBlob(resolve));
  }
  const link = element("a", { href: URL.createObjectURL(blob), download: `${scene.study.name} map.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
