// The canvas over the plot: pictures, words and highlights, painted through the plot's own lens.
//
// Which images have a picture is decided only when the camera rests. While it moves they all just follow it, so
// nothing flickers.

import { around, isInside, movedInside, overlap } from "./boxes.js";
import { uncertainty } from "./chosen.js";
import { NARROW } from "./figure.js";
import { adjectives, shortened } from "./labels.js";
import { circle, diamond, line, paint, rectangle, widthOf } from "./marks.js";
import { pathMarks } from "./path.js";
import { regionMarks } from "./regions.js";
import { rulers } from "./rulers.js";
import { RANK_OF_SELECTED } from "./state.js";
import { Thumbnails } from "./thumbnails.js";

const MOST_TILES = 400;
const MOST_RINGS = 2000;
const SHOWN = RANK_OF_SELECTED + 1;
const FADE_MS = 220;
const SIZES = { small: 0.7, medium: 1, large: 1.55 };
// How close tiles may come: one that is already shown, or that matters, keeps its place in a tighter spot.
const [ROOMY, TIGHT] = [0.9, 0.72];
// Where the chosen picture may stand, in multiples of its usual offset, to keep clear of a clip's path.
const SPOTS = [1, 1.6, 2.4].flatMap((far) => [far, -far].flatMap((down) => [far, -far].map((across) => [across, down])));

export class Overlay {
  #tiles = new Map(); // by id: its row, its opacity, and whether it is coming or going
  #steps = new Map();
  #points = [];
  #boxes = [];
  #painted = 0;
  #request;

  constructor(canvas, source) {
    Object.assign(this, { canvas, source, thumbnails: new Thumbnails(() => this.#soon()) });
    this.showsNames = !source.scene.images.colour.some(Boolean);
  }

  // The camera has come to rest, or the state has changed.
  settle(state, lens) {
    if (state.frame !== this.state?.frame) this.#tiles.clear();
    Object.assign(this, { state, lens, isMoving: false, isStale: false });
    const { drawn, scene, highlight } = state;
    this.#points = drawn.map((row) => this.#boxOf(row)).filter(({ x, y }) => isInside({ x, y }, lens.area));
    this.#steps.clear();
    const { taken } = this.#annotations();
    const isShown = ({ row }) => this.#tiles.get(scene.images.id[row])?.isWanted;
    const rank = (box) => highlight(box.row)?.rank ?? (isShown(box) ? SHOWN : SHOWN + 1);
    const candidates = SIZES[state.view.pictures] ? this.#points.filter(({ row }) => this.#hasTile(row)) : [];
    const kept = [];
    for (const [order, box] of candidates.map((each) => [rank(each), each]).sort((a, b) => a[0] - b[0])) {
      const closeness = this.showsNames ? 1.05 : order < RANK_OF_SELECTED || isShown(box) ? TIGHT : ROOMY;
      if (kept.length === MOST_TILES) break;
      if (kept.some((other) => overlap(box, other, closeness))) continue;
      if (!taken.some((other) => overlap(box, other, order < RANK_OF_SELECTED ? 0.55 : 0.92))) kept.push(box);
    }
    const stays = new Set(drawn);
    for (const [id, tile] of this.#tiles) {
      tile.isWanted = false;
      if (!stays.has(tile.row) || tile.row === state.chosen) this.#tiles.delete(id);
    }
    for (const { row } of kept) {
      const id = scene.images.id[row];
      this.#tiles.set(id, { row, opacity: this.#tiles.get(id)?.opacity ?? 0, isWanted: true });
    }
    const rows = [state.chosen, ...kept.map(({ row }) => row)].filter((row) => row !== undefined);
    this.thumbnails.want(rows.map((row) => [scene.images.id[row], this.source.picture(row)]).filter(([, url]) => url));
    this.paint();
  }

  // A new state is on its way.
  expect() {
    this.isStale = true;
    this.canvas.removeAttribute("data-settled");
  }

  follow(lens) {
    Object.assign(this, { lens, isMoving: true });
    this.paint();
  }

  // The row whose picture is uppermost at a place, or else whose point is within `reach` of it.
  pick(x, y, reach) {
    const under = this.#boxes.findLast((box) => overlap(box, { x, y, width: 0, height: 0 }));
    if (under || this.isMoving) return under?.row;
    const distance = (point) => Math.hypot(point.x - x, point.y - y);
    return this.#points.filter((point) => distance(point) <= reach).sort((a, b) => distance(a) - distance(b))[0]?.row;
  }

  paint() {
    const { canvas, lens, state } = this;
    const step = matchMedia("(prefers-reduced-motion)").matches
      ? 1
      : Math.min(performance.now() - this.#painted, 100) / FADE_MS;
    this.#painted = performance.now();
    let isFading = false;
    for (const [id, tile] of this.#tiles) {
      if (tile.isWanted && !this.showsNames && !this.thumbnails.get(id)) continue;
      tile.opacity = Math.max(0, Math.min(1, tile.opacity + (tile.isWanted ? step : -step)));
      if (!tile.isWanted && !tile.opacity) this.#tiles.delete(id);
      else isFading ||= !tile.isWanted || tile.opacity < 1;
    }
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.clip(new Path2D(this.outline));
    paint(context, this.marks(), state.theme.font);
    if (this.lasso)
      paint(context, [{ path: `${line(...this.lasso)}Z`, stroke: state.theme.accent, width: 2, dash: [5, 4] }]);
    canvas.toggleAttribute("data-settled", !(isFading || this.isStale || this.isMoving || this.thumbnails.isBusy));
    if (isFading) this.#soon();
  }

  get outline() {
    const { left, top, right, bottom } = this.lens.area;
    return `${line([left, top], [right, top], [right, bottom], [left, bottom])}Z`;
  }

  marks() {
    const { highlight, highlighted, isDimmed, frame, theme } = this.state;
    const { under, over, callout } = this.#annotations();
    const presence = (row) => (isDimmed(row) ? 0.16 : callout && !highlight(row) ? 0.45 : 1);
    const tiles = [...this.#tiles.values()].filter(({ opacity }) => opacity);
    this.#boxes = tiles
      .map(({ row, opacity }) => ({ ...this.#boxOf(row), opacity, presence: presence(row) }))
      .filter(({ near }) => near > 0)
      .sort((a, b) => a.presence - b.presence || a.near - b.near);
    const pictured = new Set(tiles.map(({ row }) => row));
    const rings = highlighted.slice(0, MOST_RINGS).flatMap((row) => {
      const at = this.lens.project(frame.place(row));
      return pictured.has(row) || !(at[2] > 0)
        ? []
        : { path: circle(at, 4), stroke: theme[highlight(row).tone], width: 1.6 };
    });
    const pictures = this.#boxes.flatMap((box) => this.#tile(box));
    if (callout) this.#boxes.push(callout);
    return [...under, ...rings, ...pictures, ...over, ...(callout ? this.#tile(callout) : [])];
  }

  #soon() {
    this.#request ??= requestAnimationFrame(() => {
      this.#request = undefined;
      this.paint();
    });
  }

  #hasTile(row) {
    return row !== this.state.chosen && (this.showsNames || this.source.picture(row));
  }

  #name(row) {
    return { text: shortened(this.state.scene.images.name[row], 18), size: 11, fill: this.state.theme.ink };
  }

  #boxOf(row) {
    const { frame, drawn, view, theme } = this.state;
    const { project, area, zoom } = this.lens;
    const [x, y, near] = project(frame.place(row));
    if (this.showsNames) return { row, x, y, near, width: widthOf(this.#name(row), theme.font) + 10, height: 18 };
    const room = Math.sqrt(area.right * area.bottom);
    const usual = Math.max(
      area.right < NARROW ? 24 : 32,
      room / Math.min(20, Math.max(12, 1.9 * Math.sqrt(drawn.length))),
    );
    const side = usual * (SIZES[view.pictures] ?? 1) * Math.min(2.2, Math.max(0.6, zoom ** 0.35 * near ** 1.2));
    return { row, x, y, near, width: side, height: side };
  }

  #tile(box) {
    const { row, x, y, width, height, opacity, presence = 1 } = box;
    const { scene, colours, highlight, isDimmed, theme, chosen } = this.state;
    const picture = this.thumbnails.get(scene.images.id[row]);
    const grown = (by, r) => rectangle({ x, y, width: width + 2 * by, height: height + 2 * by }, r);
    const [tone, colour] = [row === chosen ? "accent" : highlight(row)?.tone, colours.legend && colours.of(row)];
    const border = colour ? 3 : 1;
    const marks = [
      tone && { path: grown(border + 1.5, 4), stroke: theme[tone], width: 2.5 },
      { path: grown(border, 2), fill: picture ? theme.surface : theme.sunken, alpha: isDimmed(row) ? 0 : opacity },
      colour && { path: grown(1.5, 1), stroke: colour, width: 3 },
      picture ? { picture, x, y, size: width } : { ...this.#name(row), x, y, stroke: theme.sunken, width: 3 },
      picture && !colour && { path: grown(0, 0), stroke: "#80808070" },
      row >= scene.rated && {
        path: diamond([x + width / 2 - 2, y - height / 2 + 2], 4.5),
        fill: theme.surface,
        stroke: theme.ink,
      },
    ];
    return marks.filter(Boolean).map((mark) => ({ alpha: opacity * presence, ...mark }));
  }

  // Everything but the tiles, and the boxes that tiles must keep out of.
  #annotations() {
    const { state, lens } = this;
    const taken = [...state.controls];
    const axes = rulers(state, lens, taken);
    const { callout, marks } = this.#chosen(taken);
    const regions = regionMarks(state, lens, taken);
    const words = adjectives(state, lens, taken, this.#steps);
    const over = [...axes, ...regions.over, ...words.over, ...regions.labels, ...marks];
    return { taken, callout, under: [...regions.under, ...words.under], over };
  }

  // The chosen picture stands aside, since it would hide its own region.
  #chosen(taken) {
    const { state, lens } = this;
    const { chosen, frame, theme } = state;
    if (!state.showsChosen) return { marks: [] };
    const at = lens.project(frame.place(chosen));
    const path = pathMarks(state.geometry.stops ?? [], theme, lens, taken);
    if (!isInside({ x: at[0], y: at[1] }, lens.area)) return path;
    const { marks, covered } = uncertainty(state.geometry, theme, lens, taken);
    const region = around([at, ...covered], 6);
    const side = lens.area.right < NARROW ? 52 : 84;
    const size = this.showsNames ? this.#boxOf(chosen) : { width: side, height: side };
    const away = (isRoom, reach) => (isRoom ? 1 : -1) * (Math.min(reach / 2, 90) + side / 2 + 14);
    const dx = away(at[0] < lens.area.right - 2 * side, region.width);
    const dy = -away(at[1] > 2 * side, region.height);
    const spots = SPOTS.map(([across, down]) =>
      movedInside({ ...size, row: chosen, opacity: 1, x: at[0] + across * dx, y: at[1] + down * dy }, lens.area),
    );
    const callout = spots.find((spot) => !path.covered.some((box) => overlap(spot, box))) ?? spots[0];
    taken.push(callout, { ...region, width: Math.min(region.width, 110), height: Math.min(region.height, 110) });
    const pointer = [
      { path: line(at, [callout.x, callout.y]), stroke: theme.accent, dash: [2, 3], width: 1.2 },
      { path: (chosen < state.scene.rated ? circle : diamond)(at, 4), fill: theme.accent, stroke: theme.surface },
    ];
    return { callout, marks: [...marks, ...path.marks, ...pointer] };
  }
}
