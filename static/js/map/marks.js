// Marks are plain descriptions of shapes, words and pictures, which can be painted on a canvas or written as SVG.

const SVG = "http://www.w3.org/2000/svg";
const CORNER = 3;
const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();

export const line = (...points) => `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
export const diamond = ([x, y], r) => `${line([x - r, y], [x, y - r], [x + r, y], [x, y + r])}Z`;
export const circle = ([x, y], r) => `${line([x - r, y])}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

export function rectangle({ x, y, width, height }, r = CORNER) {
  const [across, down, arc] = [width - 2 * r, height - 2 * r, `a${r} ${r} 0 0 1`];
  const sides = `h${across}${arc} ${r} ${r}v${down}${arc} ${-r} ${r}h${-across}${arc} ${-r} ${-r}v${-down}`;
  return `${line([x - across / 2, y - height / 2])}${sides}${arc} ${r} ${-r}Z`;
}

export function arrowhead([fromX, fromY], [x, y], size) {
  const angle = Math.atan2(y - fromY, x - fromX);
  const barb = (turn) => [x - size * Math.cos(angle + turn), y - size * Math.sin(angle + turn)];
  return `${line([x, y], barb(0.42), barb(-0.42))}Z`;
}

export function crossbar([fromX, fromY], [x, y], size) {
  const angle = Math.atan2(y - fromY, x - fromX);
  return line(...[size, -size].map((out) => [x - out * Math.sin(angle), y + out * Math.cos(angle)]));
}

const fontOf = ({ size, weight = 400 }, family) => `${weight} ${size}px ${family}`;

export function widthOf(mark, family) {
  const key = `${fontOf(mark, family)} ${mark.text}`;
  if (!widths.has(key)) {
    ruler.font = fontOf(mark, family);
    widths.set(key, ruler.measureText(mark.text).width);
  }
  return widths.get(key);
}

export function paint(context, marks, family) {
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineCap: "round" });
  for (const mark of marks) {
    const { path, text, picture, x, y, size, fill, stroke, width = 1, dash = [], alpha = 1, angle = 0 } = mark;
    context.save();
    Object.assign(context, { globalAlpha: alpha, fillStyle: fill, strokeStyle: stroke, lineWidth: width });
    if (picture) {
      context.drawImage(picture, x - size / 2, y - size / 2, size, size);
    } else if (path) {
      const shape = new Path2D(path);
      context.setLineDash(dash);
      if (fill) context.fill(shape);
      if (stroke) context.stroke(shape);
    } else {
      context.font = fontOf(mark, family);
      context.translate(x, y);
      context.rotate(angle);
      if (stroke) context.strokeText(text, 0, 0);
      context.fillText(text, 0, 0);
    }
    context.restore();
  }
}

export function svgElement(name, attributes, ...children) {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function dataUrl(picture) {
  const canvas = Object.assign(document.createElement("canvas"), { width: picture.width, height: picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0);
  return canvas.toDataURL("image/jpeg", 0.9);
}

export function asSvg(marks, family) {
  const elements = marks.map(({ path, text, picture, x, y, size, weight, fill, stroke, width, dash, alpha, angle }) => {
    const style = { fill: fill ?? "none", stroke, "stroke-width": width, "stroke-dasharray": dash, opacity: alpha };
    if (path) return svgElement("path", { d: path, ...style });
    if (picture) {
      const place = { x: x - size / 2, y: y - size / 2, width: size, height: size };
      return svgElement("image", { ...place, opacity: alpha, href: dataUrl(picture) });
    }
    const transform = `translate(${x} ${y}) rotate(${((angle ?? 0) * 180) / Math.PI})`;
    const font = { "font-size": size, "font-weight": weight, "paint-order": "stroke" };
    return svgElement("text", { transform, y: size * 0.35, ...font, ...style }, text);
  });
  const shared = {
    "font-family": family,
    "text-anchor": "middle",
    "stroke-linejoin": "round",
    "stroke-linecap": "round",
  };
  return svgElement("g", shared, ...elements);
}
