// Fetches a few images or one clip ahead, and keeps trying until each is ready to paint.

import { clipFrom } from "./clips.js";

const AHEAD = 4;
const RETRY_MS = 1500;
const TIMEOUT_MS = 60000;
const CLIP_TIMEOUT_MS = 1800000;

async function load(position, isClip) {
  for (;;) {
    try {
      const response = await fetch(`${position}`, { signal: AbortSignal.timeout?.(isClip ? CLIP_TIMEOUT_MS : TIMEOUT_MS) });
      if (response.status === 410) location.reload();
      const content = await response.blob();
      if (content.type.startsWith("video/")) return await clipFrom(content);
      const image = new Image();
      image.src = URL.createObjectURL(content);
      await image.decode();
      return image;
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export class Pictures {
  #loads = new Map();

  constructor(trials) {
    this.trials = trials;
  }

  // The image of this trial, or nothing for an attention check.
  at(position) {
    for (const [old, image] of this.#loads) {
      if (old >= position) continue;
      this.#loads.delete(old);
      image?.then(({ src }) => URL.revokeObjectURL(src));
    }
    const wanted = this.#start(position, Promise.resolve());
    // The others wait their turn, so that they take no bandwidth from the one on screen.
    for (let ahead = 1; ahead <= AHEAD; ahead++) {
      this.#start(position + ahead, Promise.resolve(wanted));
      if (this.trials[position + ahead]?.clip) break;
    }
    return wanted;
  }

  #start(position, after) {
    if (position < this.trials.length && !this.trials[position].check && !this.#loads.has(position)) {
      this.#loads.set(position, after.then(() => load(position, this.trials[position].clip)));
    }
    return this.#loads.get(position);
  }
}
