// Plotly itself: drawing the figure, and following its camera. Only this module reaches into Plotly's insides.

import { distanceOf, FIELD_OF_VIEW, homeDistance, stepped } from "./camera.js";
import { figure } from "./figure.js";

const apply = (matrix, [x, y, z, w]) =>
  [0, 1, 2, 3].map((at) => matrix[at] * x + matrix[4 + at] * y + matrix[8 + at] * z + matrix[12 + at] * w);
const packed = (numbers, digits) => numbers.map((number) => Number(number.toPrecision(digits)) || 0).join();

export function hasWebGL() {
  const context = document.createElement("canvas").getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return Boolean(context);
}

function cameraOf(element) {
  const { eye, center } = element._fullLayout.scene._scene.getCamera();
  return [eye, center].flatMap(({ x, y, z }) => [x, y, z]);
}

// A lens takes a place in the frame to [x, y, nearness], where a nearness of 1 is that of what the camera looks at.
function perspective(element) {
  const { glplot, dataScale } = element._fullLayout.scene._scene;
  const { model, view, projection } = glplot.cameraParams;
  const { width, height } = element._fullLayout;
  const [across, deep, up, origin] = [0, 1, 2, 3].map((axis) => {
    const unit = [0, 1, 2, 3].map((at) => (at === axis ? (dataScale[at] ?? 1) : 0));
    return apply(projection, apply(view, apply(model, unit)));
  });
  const distance = distanceOf(cameraOf(element));
  const project = ([a, b, c]) => {
    const clip = (at) => a * across[at] + b * up[at] + c * deep[at] + origin[at];
    const w = clip(3) > 0.05 ? clip(3) : NaN; // behind the camera
    return [(width * (1 + clip(0) / w)) / 2, (height * (1 - clip(1) / w)) / 2, distance / w];
  };
  const signature = [width, height, ...[across, deep, up, origin].flat().map((each) => each.toFixed(5))].join();
  const area = { left: 0, top: 0, right: width, bottom: height };
  return { project, signature, area, zoom: homeDistance(element) / distance };
}

function parallel(element, frame) {
  const { xaxis, yaxis } = element._fullLayout;
  const [[x0, x1], [y0, y1]] = [xaxis.range, yaxis.range];
  const [left, top, width, height] = [xaxis._offset, yaxis._offset, xaxis._length, yaxis._length];
  const [low, high] = frame.axes[0].range;
  return {
    project: ([x, y]) => [left + (width * (x - x0)) / (x1 - x0), top + (height * (y1 - y)) / (y1 - y0), 1],
    zoom: Math.abs((high - low) / (x1 - x0)),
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
    return {
      camera: packed(
        cameraOf(this.element).map((each) => Number(each.toFixed(4))),
        6,
      ),
    };
  }

  async draw(state) {
    const { element } = this;
    const isNew = this.#frame?.axes.length !== state.frame.axes.length;
    [this.#frame, this.#isDrawing] = [state.frame, true];
    await (isNew ? Plotly.newPlot : Plotly.react)(element, figure(state, element));
    if (isNew) {
      for (const name of ["plotly_relayouting", "plotly_relayout"])
        element.on(name, () => this.isFlat && this.#follow());
      element.on("plotly_webglcontextlost", () => this.isFlat || this.lost());
    }
    if (!this.isFlat) {
      const { glplot } = element._fullLayout.scene._scene;
      if (this.#hooked !== glplot) {
        const render = glplot.onrender;
        glplot.onrender = () => {
          render?.();
          this.#follow();
        };
        glplot.fovy = FIELD_OF_VIEW;
        glplot.camera.translateSpeed = FIELD_OF_VIEW;
        glplot.camera.rotateSpeed = 0.6;
        this.#hooked = glplot;
      }
      // The camera glides toward where it was put, and its matrices are only made as it renders.
      glplot.camera.view.flush(glplot.camera.view.lastT());
      glplot.redraw();
    }
    [this.#signature, this.#isDrawing] = [this.lens.signature, false];
  }

  // Moves the camera as `stepped` says. In 2D, `right` and `up` slide the window instead.
  step(how) {
    const { element } = this;
    const { xaxis, yaxis, scene, height } = element._fullLayout;
    if (!this.isFlat) {
      const numbers = stepped(cameraOf(element), how, height);
      return scene._scene.camera.lookAt(numbers.slice(0, 3), numbers.slice(3), [0, 0, 1]);
    }
    const { right = 0, up = 0, closer = 1, toward = [0, 0], slide = [0, 0] } = how;
    const [across, down] = [0, 1].map((at) => toward[at] * (1 - 1 / closer) - slide[at]);
    const slid = ([low, high], by) => [-1, 1].map((side) => (low + high) / 2 + (high - low) * (by + side / closer / 2));
    Plotly.relayout(element, {
      "xaxis.range": slid(xaxis.range, right / 10 + across / xaxis._length),
      "yaxis.range": slid(yaxis.range, up / 10 - down / yaxis._length),
    });
  }

  // The plot alone as a data URL, which is SVG only in 2D.
  async image(format, scale) {
    const { element } = this;
    const { width, height, scene } = element._fullLayout;
    if (this.isFlat) return Plotly.toImage(element, { format, width, height, scale: format === "svg" ? 1 : scale });
    const { glplot } = scene._scene;
    const usual = glplot.pixelRatio;
    const render = (pixelRatio) => Object.assign(glplot, { pixelRatio }).redraw();
    render(scale);
    const url = glplot.canvas.toDataURL();
    render(usual);
    return url;
  }

  #follow() {
    if (this.#isDrawing) return;
    const { lens } = this;
    if (lens.signature !== this.#signature) this.moved(lens);
    this.#signature = lens.signature;
  }
}
