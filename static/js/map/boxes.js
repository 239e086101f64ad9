// Boxes on the screen, each given by its centre and its size.

// With a `closeness` under 1, boxes may cover a little of each other and not count as overlapping.
export const overlap = (a, b, closeness = 1) =>
  2 * Math.abs(a.x - b.x) < (a.width + b.width) * closeness &&
  2 * Math.abs(a.y - b.y) < (a.height + b.height) * closeness;

export const isInside = ({ x, y, width = 0, height = 0 }, { left, top, right, bottom }) =>
  x - width / 2 >= left && x + width / 2 <= right && y - height / 2 >= top && y + height / 2 <= bottom;

export const movedInside = (box, { left, top, right, bottom }) => ({
  ...box,
  x: Math.max(left + box.width / 2 + 2, Math.min(right - box.width / 2 - 2, box.x)),
  y: Math.max(top + box.height / 2 + 2, Math.min(bottom - box.height / 2 - 2, box.y)),
});

export function around(points, margin) {
  const [xs, ys] = [0, 1].map((at) => points.map((point) => point[at]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width, height };
}
