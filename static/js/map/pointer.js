// Pointing at, clicking and lassoing images. Plotly's own click fires as the button goes down, so it is not used.

import { byId, element } from "./dom.js";

const DRAG_PIXELS = 5;

export function encloses(polygon, [x, y]) {
  let isInside = false;
  polygon.forEach(([x1, y1], at) => {
    const [x0, y0] = polygon.at(at - 1);
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) isInside = !isInside;
  });
  return isInside;
}

export function watchPointer(stage, overlay, source, { choose, lassoed }) {
  const [tip, plot, { scene }] = [byId("tip"), byId("plot"), source];
  const isOnMap = ({ target }) => target === overlay.canvas || plot.contains(target);
  let pressed;
  let hovered;

  function place({ clientX, clientY }) {
    const { left, top } = plot.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function hover(row, event) {
    tip.hidden = row === undefined;
    stage.classList.toggle("pointing", !tip.hidden);
    if (!tip.hidden && row !== hovered) {
      const src = source.picture(row);
      const name = scene.images.name[row] + (row < scene.rated ? "" : " (predicted)");
      tip.replaceChildren(...(src ? [element("img", { src, alt: "" })] : []), element("figcaption", {}, name));
    }
    hovered = row;
    if (tip.hidden) return;
    tip.style.left = `${Math.min(event.clientX + 18, innerWidth - 220)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - 250)}px`;
  }

  stage.addEventListener(
    "pointerdown",
    (event) => {
      if (!isOnMap(event) || event.button) return;
      pressed = { at: place(event), isDrag: !event.isPrimary };
      if (event.target === overlay.canvas) overlay.lasso = [pressed.at];
    },
    true,
  );

  // On the window, because Plotly covers the page while a 2D map is dragged.
  addEventListener(
    "pointermove",
    (event) => {
      const [x, y] = place(event);
      if (!event.buttons) [pressed, overlay.lasso] = []; // let go outside the window
      if (!pressed) return hover(isOnMap(event) && !event.buttons ? overlay.pick(x, y, 8) : undefined, event);
      pressed.isDrag ||= Math.hypot(x - pressed.at[0], y - pressed.at[1]) > DRAG_PIXELS;
      if (pressed.isDrag) hover(undefined);
      if (overlay.lasso?.push([x, y])) overlay.paint();
    },
    true,
  );

  function release(event) {
    const [press, { lasso }] = [pressed, overlay];
    [pressed, overlay.lasso] = [];
    if (!press) return;
    hover(undefined);
    if (lasso) overlay.paint();
    if (event.type === "pointercancel") return;
    if (!press.isDrag) choose(overlay.pick(...press.at, event.pointerType === "touch" ? 18 : 8));
    else if (lasso) lassoed(lasso, event.shiftKey);
  }
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, release, true);
  stage.addEventListener("pointerleave", () => hover(undefined));
  stage.addEventListener("wheel", () => hover(undefined), { passive: true, capture: true });
  return {
    get isDown() {
      return Boolean(pressed);
    },
  };
}
