// Plotly itself: drawing the figure, and following its camera. Only this module reaches into Plotly's insides.

import { figure, homeCamera } from "./figure.js";

const apply = (matrix, [x, y, z, w]) =>
  [0, 1, 2, 3].map((at) => matrix[at] * x + matrix[4 + at] * y + matrix[8 + at] * z + matrix[12 + at] * w);
const packed = (numbers, digits) => numbers.map((number) => Number(number.toPrecision(digits)) || 0).join();

export function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

// A lens takes a place in the frame to [x, y, nearness], where a nearness of 1 is the usual distance.
function perspective(element) {
  const { glplot, dataScale } = element._fullLayout.scene._scene;
  const { model, view, projection } = glplot.cameraParams;
  const { width, height } = element._fullLayout;
  const [across, deep, up, origin] = [0, 1, 2, 3].map((axis) => {
    const unit = [0, 1, 2, 3].map((at) => (at === axis ? (dataScale[at] ?? 1) : 0));
    return apply(projection, apply(view, apply(model, unit)));
  });
  const usual = Math.hypot(...homeCamera(element).slice(0, 3));
  const project = ([a, b, c]) => {
    const clip = (at) => a * across[at] + b * up[at] + c * deep[at] + origin[at];
    const w = clip(3) > 0.05 ? clip(3) : NaN; // behind the camera
    return [(width * (1 + clip(0) / w)) / 2, (height * (1 - clip(1) / w)) / 2, usual / w];
  };
  const signature = [width, height, ...[across, deep, up, origin].flat().map((each) => each.toFixed(5))].join();
  return { project, signature, area: { left: 0, top: 0, right: width, bottom: height } };
}

function parallel(element, frame) {
  const { xaxis, yaxis } = element._fullLayout;
  const [[x0, x1], [y0, y1]] = [xaxis.range, yaxis.range];
  const [left, top, width, height] = [xaxis._offset, yaxis._offset, xaxis._length, yaxis._length];
  const [low, high] = frame.axes[0].range;
  const near = Math.sqrt(Math.abs((high - low) / (x1 - x0)));
  return {
    project: ([x, y]) => [left + (width * (x - x0)) / (x1 - x0), top + (height * (y1 - y)) / (y1 - y0), near],
    signature: [x0, x1, y0, y1, width, height].join(),
    area: { left, top, right: left + width, bottom: top + height },
  };
}

export class Plot {
  #frame;
  #hooked;
  #isDrawing;
  #signature;

  // `moved` is given the new lens whenever the user moves the camera, in the very frame that Plotly draws.
  constructor(element, { moved, lost }) {
    Object.assign(this, { element, moved, lost });
  }

  get isFlat() {
    return this.#frame.axes.length < 3;
  }

  get lens() {
    return this.isFlat ? parallel(this.element, this.#frame) : perspective(this.element);
  }

  // The part of the view that says where the camera is.
  get camera() {
    const { xaxis, yaxis } = this.element._fullLayout;
    if (this.isFlat) return { window: packed([...xaxis.range, ...yaxis.range], 6) };
    return { camera: packed(this.#eyeAndCentre().flat().map((each) => Number(each.toFixed(4))), 5) };
  }

  async draw(state) {
    const { element } = this;
    const isNew = this.#frame?.axes.length !== state.frame.axes.length;
    [this.#frame, this.#isDrawing] = [state.frame, true];
    await (isNew ? Plotly.newPlot : Plotly.react)(element, figure(state, element));
    if (isNew) {
      for (const name of ["plotly_relayouting", "plotly_relayout"]) element.on(name, () => this.isFlat && this.#follow());
      element.on("plotly_webglcontextlost", () => this.isFlat || this.lost());
    }
    if (!this.isFlat) {
      const { glplot } = element._fullLayout.scene._scene;
      if (this.#hooked !== glplot) {
        const render = glplot.onrender;
        glplot.onrender = () => (render?.(), this.#follow());
        this.#hooked = glplot;
      }
      // The camera glides toward where it was put, and its matrices are only made as it renders.
      glplot.camera.view.flush(glplot.camera.view.lastT());
      glplot.redraw();
    }
    [this.#signature, this.#isDrawing] = [this.lens.signature, false];
  }

  // The camera's part of the view after a step: turning or sliding by `right` and `up`, and coming `closer`.
  stepped({ right = 0, up = 0, closer = 1 }) {
    if (this.isFlat) {
      const { xaxis, yaxis } = this.element._fullLayout;
      const slid = ([low, high], by) =>
        [-1, 1].map((side) => (low + high) / 2 + (high - low) * (by / 10 + side / closer / 2));
      return { window: packed([...slid(xaxis.range, right), ...slid(yaxis.range, up)], 6) };
    }
    const [eye, centre] = this.#eyeAndCentre();
    const [x, y, z] = eye.map((each, at) => each - centre[at]);
    const turn = Math.atan2(y, x) + right * 0.2;
    const tilt = Math.max(-1.5, Math.min(1.5, Math.atan2(z, Math.hypot(x, y)) + up * 0.2));
    const way = [Math.cos(tilt) * Math.cos(turn), Math.cos(tilt) * Math.sin(turn), Math.sin(tilt)];
    const distance = Math.max(0.1, Math.hypot(x, y, z) / closer);
    return { camera: packed([...way.map((each, at) => centre[at] + each * distance), ...centre], 4) };
  }

  #eyeAndCentre() {
    const { eye, center } = this.element._fullLayout.scene._scene.getCamera();
    return [eye, center].map(({ x, y, z }) => [x, y, z]);
  }

  #follow() {
    if (this.#isDrawing) return;
    const { lens } = this;
    if (lens.signature !== this.#signature) this.moved(lens);
    this.#signature = lens.signature;
  }
}
