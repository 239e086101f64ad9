// The Plotly figure: the box and a point for each image. The overlay draws everything else.

import { distanceOf, homeCamera, proportions } from "./camera.js";
import { unpackNumbers } from "./view.js";

// Plotly's z points up, so across, up and deep are its x, z and y.
const IN_PLOTLY = ["x", "z", "y"];
export const NARROW = 560;

// Plotly reads tags in any text.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function traces({ scene, frame, drawn, colours, isDimmed, theme, view }, flat, element) {
  const usual = Math.max(2, Math.min(4.5, (view.pictures === "none" ? 22 : 14) / drawn.length ** 0.25));
  const size = usual * (flat ? 1.8 : 1) * (element.clientWidth < NARROW ? 0.7 : 1);
  return [true, false].map((isRated) => {
    const rows = drawn.filter((row) => row < scene.rated === isRated);
    const places = frame.axes.map(({ values }, at) => [(flat ? "xy" : IN_PLOTLY)[at], rows.map((row) => values[row])]);
    return {
      type: flat ? "scatter" : "scatter3d",
      mode: "markers",
      name: isRated ? "Rated" : "Predicted",
      hoverinfo: "skip",
      ids: rows.map((row) => String(scene.images.id[row])),
      ...Object.fromEntries(places),
      marker: {
        symbol: isRated ? "circle" : "diamond",
        size: isRated || flat ? size : size * 0.75,
        opacity: 1,
        color: rows.map((row) => (isDimmed(row) ? theme.line : colours.of(row))),
        line: { color: theme.edge, width: drawn.length > 2000 ? 0 : 0.5 },
      },
    };
  });
}

function plane({ frame, theme, view }) {
  const window = unpackNumbers(view.window, 4);
  const [xaxis, yaxis] = frame.axes.map(({ title, range }, at) => ({
    title: { text: plain(title), font: { size: 13, color: theme.ink }, standoff: 6 },
    range: window?.slice(2 * at, 2 * at + 2) ?? [...range],
    tickfont: { size: 11, color: theme.quiet },
    showticklabels: Boolean(title),
    nticks: 8,
    gridcolor: theme.sunken,
    zeroline: false,
  }));
  return { xaxis, yaxis, dragmode: "pan", hovermode: false, margin: { l: 52, r: 12, t: 8, b: 46 } };
}

function box({ frame, theme, view }, element) {
  const asked = unpackNumbers(view.camera, 6);
  const numbers = asked && distanceOf(asked) > 0.01 ? asked : homeCamera(element);
  const point = ([x, y, z]) => ({ x, y, z });
  const scene = {
    camera: { eye: point(numbers), center: point(numbers.slice(3)), up: point([0, 0, 1]) },
    dragmode: "turntable",
    hovermode: false,
    aspectmode: "manual",
    aspectratio: proportions(element),
  };
  frame.axes.forEach(({ range, ticks }, at) => {
    scene[`${IN_PLOTLY[at]}axis`] = {
      title: { text: "" },
      range: [...range],
      tickvals: ticks,
      showticklabels: false,
      gridcolor: theme.line,
      zeroline: false,
      showbackground: false,
      showspikes: false,
    };
  });
  return { scene, margin: { l: 0, r: 0, t: 0, b: 0 } };
}

export function figure(state, element) {
  const flat = state.frame.axes.length < 3;
  const layout = {
    width: element.clientWidth,
    height: element.clientHeight,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    font: { family: state.theme.font },
    ...(flat ? plane(state) : box(state, element)),
  };
  const config = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false };
  return { data: traces(state, flat, element), layout, config: { ...config, scrollZoom: "cartesian" } };
}
