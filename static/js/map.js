// The map. Every action changes the view, and `refresh` then makes the page match it.

import { isInside } from "./map/boxes.js";
import { themeOf } from "./map/colours.js";
import { offerRegions, setUpControls, showControls } from "./map/controls.js";
import { byId } from "./map/dom.js";
import { saveFigure } from "./map/export.js";
import { sample } from "./map/filters.js";
import { watchGestures } from "./map/gestures.js";
import { Overlay } from "./map/overlay.js";
import { Panel } from "./map/panel.js";
import { hasWebGL, Plot } from "./map/plot.js";
import { encloses, watchPointer } from "./map/pointer.js";
import { openSource } from "./map/source.js";
import { stateOf } from "./map/state.js";
import { drawTable } from "./map/table.js";
import { MOST_IDS, packIds, readView, unpackIds, writeView } from "./map/view.js";

// More points than this make a browser slow. In 2D each is an SVG element.
const MOST_POINTS = { "3d": 6000, "2d": 3000 };
const REST_MS = 160;

const [root, stage] = [byId("map"), byId("stage")];
const source = await openSource(root).catch((error) => {
  failed(error);
  throw error;
});
const { scene, rows } = source;
const ids = scene.images.id;
const [x, y, z] = [0, 1, 2].map((at) => scene.axes[at]?.key ?? "");
const view = readView({ x, y, z, view: z ? "3d" : "2d", groups: scene.comparisons[0]?.key ?? "" });
const selected = new Set(unpackIds(view.among).filter((id) => rows.has(id)));
const overlay = new Overlay(byId("overlay"), source);
const plot = new Plot(byId("plot"), { moved, lost: () => withoutDepth("WebGL has stopped, so the map is in 2D.") });
const panel = new Panel(source, { arrived: refresh, failed, choose });
const pointer = watchPointer(stage, overlay, source, { choose, lassoed });
let [plotted, resting, queue, isQueued] = ["", 0, Promise.resolve(), false];

function failed(error) {
  byId("problem").textContent = error.message;
  console.error(error);
}

function change(changes) {
  Object.assign(view, changes);
  refresh();
}

// One at a time, since each may wait for the server or for Plotly.
function refresh() {
  if (isQueued) return;
  isQueued = true;
  overlay.expect();
  queue = queue.then(render).catch(failed);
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

function controlsOverMap() {
  const [map, tools] = [stage, byId("tools")].map((each) => each.getBoundingClientRect());
  const { width, height } = tools;
  return [{ x: tools.x - map.x + width / 2, y: tools.y - map.y + height / 2, width, height }];
}

async function drawMap(state) {
  const { frame, placed, chosen, theme, highlight, isPinned, isDimmed } = state;
  const { colour, pictures } = state.view;
  const keys = frame.axes.map(({ key }) => key);
  // Plotly is slow to redraw, so it does only if the layout or the points differ from what is `plotted`.
  const layout = `${[keys, colour, pictures, theme.ink, stage.clientWidth, stage.clientHeight]} `;
  const draw = async (isInSight) => {
    state.drawn = sample(placed, MOST_POINTS[frame.axes.length < 3 ? "2d" : "3d"], isPinned, isInSight);
    const wanted = layout + state.drawn.map((row) => (isDimmed(row) ? ~row : row));
    // The camera may have moved since the state was taken.
    if (wanted !== plotted) await plot.draw({ ...state, view });
    plotted = wanted;
  };
  // Zoomed in, a large collection is sampled again from what is in sight. That takes a lens, hence a first drawing.
  if (!plotted.startsWith(layout)) await draw(() => true);
  const { project, area, zoom } = plot.lens;
  await draw((row) => {
    if (zoom < 1.1) return true;
    const [x, y] = project(frame.place(row));
    return isInside({ x, y }, area);
  });
  state.highlighted = state.drawn.filter((row) => row !== chosen && highlight(row)?.tone);
  state.showsChosen = state.drawn.includes(chosen);
  state.controls = controlsOverMap();
  overlay.settle(state, plot.lens);
  if (isQueued) overlay.expect();
}

async function render() {
  isQueued = false;
  byId("problem").textContent = "";
  const isTable = view.view === "table";
  [stage.hidden, byId("table").hidden] = [isTable, !isTable];
  const chosen = rows.get(Number(view.image));
  panel.open(chosen);
  const { neighbours, details } = panel;
  const state = await stateOf({ ...view }, source, { theme: themeOf(root), selected, chosen, neighbours, details });
  if (isTable) {
    plotted = "";
    drawTable(state, source, { change, choose, select });
  } else {
    await drawMap(state);
  }
  view.among = selected.size <= MOST_IDS ? packIds(selected) : "";
  writeView(view);
  showControls({ ...state, view }, root.dataset.search);
  panel.explain(state);
  byId("plot").dataset.ready = "";
}

function lassoed(polygon, isAdding) {
  const { placed, frame } = overlay.state;
  const { project } = overlay.lens;
  if (!isAdding) selected.clear();
  const enclosed = placed.filter((row) => encloses(polygon, project(frame.place(row))));
  for (const row of enclosed) selected.add(ids[row]);
  refresh();
}

setUpControls(source, view, change);
if (!z) withoutDepth("With fewer than three scales, the map is in 2D.");
else if (!hasWebGL()) withoutDepth("This browser has no WebGL, so the map is in 2D.");
refresh();
await queue;

source.awaitRegions?.().then((haveCome) => haveCome && offerRegions(scene), failed);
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
