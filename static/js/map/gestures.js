// What Plotly lacks for moving the camera: keys, zooming toward the pointer in 3D, and pinching.

const KEYS = {
  ArrowLeft: { right: -1 },
  ArrowRight: { right: 1 },
  ArrowUp: { up: 1 },
  ArrowDown: { up: -1 },
  "+": { closer: 1.3 },
  "=": { closer: 1.3 },
  "-": { closer: 1 / 1.3 },
};

export function watchGestures(plot, step) {
  const { element } = plot;
  const listen = (name, listener) =>
    element.parentElement.addEventListener(name, listener, { capture: true, passive: false });
  let pinch;

  function fromMiddle(...pointers) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const mean = (name) => pointers.reduce((sum, pointer) => sum + pointer[name], 0) / pointers.length;
    return [mean("clientX") - x - width / 2, mean("clientY") - y - height / 2];
  }

  function take(event, how) {
    event.preventDefault();
    event.stopPropagation();
    if (how) step(how);
  }

  element.addEventListener("keydown", (event) => {
    if (KEYS[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) take(event, KEYS[event.key]);
  });
  listen("wheel", (event) => {
    if (plot.isFlat && element.contains(event.target)) return;
    // A pinch on a trackpad arrives as a slow wheel with Ctrl held.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    take(event, { closer: Math.exp(-Math.max(-200, Math.min(200, pixels)) / 600), toward: fromMiddle(event) });
  });
  listen("touchstart", ({ touches }) => touches.length === 1 && (pinch = undefined));
  listen("touchmove", (event) => {
    const [a, b] = event.touches;
    // Once a pinch, a gesture stays one, or the finger that is left would spin the map.
    if (!b) return pinch && take(event);
    const [before, toward] = [pinch, fromMiddle(a, b)];
    pinch = { toward, gap: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1 };
    const slide = before?.toward.map((each, at) => toward[at] - each);
    take(event, before && { closer: pinch.gap / before.gap, toward, slide });
  });
}
