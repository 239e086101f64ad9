// The 3D camera, as six numbers: the eye, then the place that it looks at. They are in Plotly's order, with z up.

// A long lens. Plotly's own is so wide that the box's near corners leave the images little of the screen.
export const FIELD_OF_VIEW = 0.32;
const HOME = { turn: -1.22, tilt: 0.21 };
const RULERS = 40; // pixels

const direction = ({ turn, tilt }) => [
  Math.cos(tilt) * Math.cos(turn),
  Math.cos(tilt) * Math.sin(turn),
  Math.sin(tilt),
];
const camera = (centre, angles, distance) => [
  ...direction(angles).map((each, at) => centre[at] + each * distance),
  ...centre,
];

// The box takes the shape of the screen.
export function proportions({ clientWidth, clientHeight }) {
  const across = Math.max(0.75, Math.min(1.7, (0.95 * clientWidth) / clientHeight));
  return { x: across, y: Math.min(0.9, across), z: 1 };
}

export function homeDistance(element) {
  const { x, y, z } = proportions(element);
  const [cos, sin] = [Math.abs(Math.cos(HOME.turn)), Math.abs(Math.sin(HOME.turn))];
  const [width, height] = [x * sin + y * cos, z + (x * cos + y * sin) * Math.sin(HOME.tilt)];
  const perPixel = Math.max(width / (element.clientWidth - RULERS), height / (element.clientHeight - RULERS / 2));
  return (perPixel * element.clientHeight) / 2 / Math.tan(FIELD_OF_VIEW / 2) + 0.2;
}

export const homeCamera = (element) => camera([0, 0, -0.06], HOME, homeDistance(element));
export const distanceOf = (numbers) => Math.hypot(...[0, 1, 2].map((at) => numbers[at] - numbers[at + 3]));

// Turned by steps `right` and `up`, brought `closer` to what lies `toward` so many pixels from the middle of the
// screen, and with the scene made to `slide` by so many pixels.
export function stepped(numbers, { right = 0, up = 0, closer = 1, toward = [0, 0], slide = [0, 0] }, height) {
  const [x, y, z] = [0, 1, 2].map((at) => numbers[at] - numbers[at + 3]);
  const turn = Math.atan2(y, x) + right * 0.2;
  const tilt = Math.max(-1.5, Math.min(1.5, Math.atan2(z, Math.hypot(x, y)) + up * 0.2));
  const before = distanceOf(numbers);
  const after = Math.max(0.15, Math.min(20, before / closer));
  const perPixel = (2 * Math.tan(FIELD_OF_VIEW / 2)) / height;
  const [across, down] = [0, 1].map((at) => perPixel * (toward[at] * (before - after) - slide[at] * after));
  const [rightward, upward] = [
    direction({ turn: turn + Math.PI / 2, tilt: 0 }),
    direction({ turn, tilt: tilt + Math.PI / 2 }),
  ];
  const centre = numbers.slice(3).map((each, at) => each + across * rightward[at] - down * upward[at]);
  return camera(centre, { turn, tilt }, after);
}
