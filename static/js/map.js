// The map. Every action changes the view, and `refresh` then makes the page match it.

import { isInside } from "./map/boxes.js";
import { geometry } from "./map/chosen.js";
import { colouring, themeOf } from "./map/colours.js";
import { setUpControls, showControls } from "./map/controls.js";
import { byId, counted } from "./map/dom.js";
import { saveFigure } from "./map/export.js";
import { sample, shuffled, testsOf } from "./map/filters.js";
import { frameOf } from "./map/frame.js";
import { watchGestures } from "./map/gestures.js";
import { Overlay } from "./map/overlay.js";
import { Panel } from "./map/panel.js";
import { hasWebGL, Plot } from "./map/plot.js";
import { encloses, watchPointer } from "./map/pointer.js";
import { openSource } from "./map/source.js";
import { drawTable } from "./map/table.js";
import { MOST_IDS, packIds, readView, searchOf, unpackIds, writeView } from "./map/view.js";

// More points than this make a browser slow. In 2D each is an SVG element.
const MOST_POINTS = { "3d": 6000, "2d": 3000 };
const REST_MS = 160;

const [root, stage] = [byId("map"), byId("stage")];
const source = await openSource(root).catch((error) => {
  failed(error);
  throw error;
});
const { scene, columns, rows } = source;
const ids = scene.images.id;
const order = shuffled(ids);
const [x, y, z] = [0, 1, 2].map((at) => scene.axes[at]?.key ?? "");
const view = readView({ x, y, z, view: z ? "3d" : "2d", groups: scene.comparisons[0]?.key ?? "" });
const selected = new Set(unpackIds(view.among).filter((id) => rows.has(id)));
const overlay = new Overlay(byId("overlay"), source);
const plot = new Plot(byId("plot"), { moved, lost: () => withoutDepth("WebGL has stopped, so the map is in 2D.") });
const panel = new Panel(source, { arrived: refresh, failed, choose });
const pointer = watchPointer(stage, overlay, source, { choose, lassoed });
const remembered = new Map();
let [plotted, resting, queue, isQueued] = ["", 0, Promise.resolve(), false];

function failed(error) {
  byId("problem").textContent = error.message;
}

function remember(name, key, make) {
  if (remembered.get(name)?.key !== key) remembered.set(name, { key, value: make() });
  return remembered.get(name).value;
}

function change(changes) {
  Object.assign(view, changes);
  refresh();
}

// One at a time, since each may wait for the server or for Plotly.
function refresh() {
  if (isQueued) return;
  isQueued = true;
  overlay.canvas.removeAttribute("data-settled");
  queue = queue.then(() => ((isQueued = false), render())).catch((error) => (failed(error), console.error(error)));
}

function moved(lens) {
  if (stage.hidden || !overlay.state) return;
  Object.assign(view, plot.camera);
  overlay.follow(lens);
  awaitRest();
}

function awaitRest() {
  clearTimeout(resting);
  resting = setTimeout(() => (pointer.isDown ? awaitRest() : refresh()), REST_MS);
}

function choose(row) {
  change({ image: String(ids[row] ?? "") });
  if (row !== undefined) queue.then(() => byId("close").scrollIntoView({ block: "nearest", behavior: "smooth" }));
}

function select(some, isSelected) {
  for (const id of some) selected[isSelected ? "add" : "delete"](id);
  refresh();
}

function step(how) {
  if (plotted) plot.step(how);
}

function resetCamera() {
  plotted = "";
  change({ camera: "", window: "" });
}

function withoutDepth(reason) {
  Object.assign(root.querySelector("[value='3d']"), { disabled: true }).parentElement.title = reason;
  if (view.view !== "3d") return;
  view.view = "2d";
  byId("fallback").textContent = reason;
  if (plotted) refresh();
}

async function search(query) {
  const { ids: found = [], note = "", problem } = query && source.search ? await source.search(query) : {};
  const lit = new Map(found.filter((id) => rows.has(id)).map((id, at) => [id, at + 1]));
  return { lit, said: problem ?? (query && source.search ? `${counted(lit.size, "best result")} lit. ${note}` : "") };
}

// What stands out, in which colour, and which of them gets a picture first.
function highlighter(lit, isColoured) {
  const tone = (usual) => (isColoured ? "ink" : usual);
  const neighbours = new Set(panel.neighbours);
  return (row) => {
    if (neighbours.has(ids[row])) return { tone: tone("accent"), rank: 0 };
    if (lit.has(ids[row])) return { tone: tone("second"), rank: lit.get(ids[row]) };
    if (selected.has(ids[row])) return { tone: "ink", rank: 1000 };
  };
}

function controlsOverMap() {
  const [map, tools] = [stage, byId("tools")].map((each) => each.getBoundingClientRect());
  const { width, height } = tools;
  return [{ x: tools.x - map.x + width / 2, y: tools.y - map.y + height / 2, width, height }];
}

async function currentState() {
  const asked = { ...view };
  const keys = [asked.x, asked.y, asked.z].slice(0, asked.view === "3d" ? 3 : 2);
  const needed = new Set([...keys, asked.colour, asked.on, asked.view === "table" && asked.z]);
  const query = searchOf(asked);
  const searching = remember("search", query, () => search(query)).catch((error) => {
    remembered.delete("search");
    return { lit: new Map(), said: error.message };
  });
  await Promise.all([...needed].filter((key) => columns.has(key)).map((key) => source.load(columns.get(key))));
  const { lit, said } = await searching;

  const theme = themeOf(root);
  const blank = () => ({ key: "", title: "", values: ids.map(() => 0), directions: [] });
  const frame = remember("frame", keys.join(), () =>
    frameOf(
      scene,
      keys.map((key) => columns.get(key) ?? blank()),
    ),
  );
  const colours = remember("colours", asked.colour + theme.accent, () => colouring(asked.colour, source, theme));
  const tests = testsOf(asked, source);
  const filters = JSON.stringify(["show", "category", "name", "on", "min", "max"].map((name) => asked[name]));
  const matching = remember("matching", filters, () => order.filter((row) => tests.every((test) => test(row))));
  const placed = remember("placed", filters + keys, () => matching.filter(frame.has));
  const chosen = rows.get(Number(asked.image));
  panel.open(chosen);
  const highlight = highlighter(lit, Boolean(colours.legend));
  const isDimmed = (row) => (lit.size > 0 || selected.size > 0) && row !== chosen && !highlight(row);
  const comparison = columns.get(asked.colour)?.comparison ?? scene.comparisons.find(({ key }) => key === asked.groups);
  return {
    ...{ scene, view, theme, frame, colours, matching, placed, lit, said, selected, chosen, highlight, isDimmed },
    isFiltered: tests.length > 0,
    geometry: geometry({ frame, chosen, comparison, details: panel.details }),
    looks: [asked.view, keys, asked.colour, asked.pictures, theme.ink, stage.clientWidth, stage.clientHeight].join(),
  };
}

async function drawMap(state) {
  const { frame, placed, lit, chosen, highlight, isDimmed } = state;
  const isPinned = (row) => row === chosen || lit.has(ids[row]) || panel.neighbours.includes(ids[row]);
  const draw = async (isInSight) => {
    state.drawn = sample(placed, MOST_POINTS[frame.axes.length < 3 ? "2d" : "3d"], isPinned, isInSight);
    const looks = `${state.looks} ${state.drawn.map((row) => (isDimmed(row) ? ~row : row))}`;
    if (looks !== plotted) await plot.draw(state);
    plotted = looks;
  };
  // Zoomed in, a large collection is sampled again from what is in sight. That takes a lens, hence a first drawing.
  if (!plotted.startsWith(`${state.looks} `)) await draw(() => true);
  const { project, area, zoom } = plot.lens;
  await draw((row) => {
    if (zoom < 1.1) return true;
    const [x, y] = project(frame.place(row));
    return isInside({ x, y }, area);
  });
  state.highlighted = state.drawn.filter((row) => row !== chosen && highlight(row));
  state.showsChosen = state.drawn.includes(chosen);
  state.controls = controlsOverMap();
  overlay.settle(state, plot.lens);
}

async function render() {
  byId("problem").textContent = "";
  const isTable = view.view === "table";
  [stage.hidden, byId("table").hidden] = [isTable, !isTable];
  const state = await currentState();
  if (isTable !== (view.view === "table")) return; // it changed meanwhile, and another refresh follows
  if (isTable) plotted = "";
  if (isTable) drawTable(state, source, { change, choose, select });
  else await drawMap(state);
  view.among = selected.size <= MOST_IDS ? packIds(selected) : "";
  writeView(view);
  showControls(state, root.dataset.search);
  panel.explain(state);
  byId("plot").dataset.ready = "";
}

function lassoed(polygon, isAdding) {
  const { placed, frame } = overlay.state;
  const { project } = overlay.lens;
  if (!isAdding) selected.clear();
  select(
    placed.filter((row) => encloses(polygon, project(frame.place(row)))).map((row) => ids[row]),
    true,
  );
}

setUpControls(source, view, change);
if (!z) withoutDepth("With fewer than three scales, the map is in 2D.");
else if (!hasWebGL()) withoutDepth("This browser has no WebGL, so the map is in 2D.");
refresh();
await queue;

watchGestures(plot, step);
byId("closer").onclick = () => step({ closer: 1.4 });
byId("further").onclick = () => step({ closer: 1 / 1.4 });
byId("home").onclick = resetCamera;
byId("lasso").onclick = ({ currentTarget }) => (currentTarget.ariaPressed = stage.classList.toggle("lassoing"));
byId("unselect").onclick = () => select([...selected], false);
for (const button of root.querySelectorAll("[data-figure]")) {
  button.onclick = () => saveFigure(button.dataset.figure, plot, overlay).catch(failed);
}
root.addEventListener("keydown", ({ key }) => key === "Escape" && choose(undefined));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
new ResizeObserver(refresh).observe(stage);
