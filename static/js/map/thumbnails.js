// Small square pictures by id, fetched a few at a time and only while they are wanted.

const MOST_IN_FLIGHT = 6;
const MOST_KEPT = 700;
const SIDE = 160;

async function square(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const { naturalWidth: width, naturalHeight: height } = image;
  const side = Math.min(width, height);
  const size = { resizeWidth: SIDE, resizeHeight: SIDE, resizeQuality: "medium" };
  return createImageBitmap(image, (width - side) / 2, (height - side) / 2, side, side, size);
}

export class Thumbnails {
  #kept = new Map(); // the most recently wanted last; null for one that failed
  #inFlight = new Set();
  #waiting = [];

  constructor(arrived) {
    this.arrived = arrived;
  }

  get isBusy() {
    return this.#inFlight.size > 0;
  }

  get(id) {
    return this.#kept.get(id);
  }

  // Replaces whatever was still waiting.
  want(urlsById) {
    for (const [id] of urlsById) {
      const picture = this.#kept.get(id);
      if (this.#kept.delete(id)) this.#kept.set(id, picture);
    }
    this.#waiting = urlsById.filter(([id]) => !this.#kept.has(id) && !this.#inFlight.has(id));
    while (this.#inFlight.size < MOST_IN_FLIGHT && this.#waiting.length) this.#fetchNext();
  }

  async #fetchNext() {
    const [id, url] = this.#waiting.shift();
    this.#inFlight.add(id);
    this.#kept.set(id, await square(url).catch(() => null));
    this.#inFlight.delete(id);
    if (this.#kept.size > MOST_KEPT) {
      const [oldest, picture] = this.#kept.entries().next().value;
      picture?.close();
      this.#kept.delete(oldest);
    }
    if (this.#waiting.length) this.#fetchNext();
    this.arrived();
  }
}
