// A participant's answers on their way to the server. They wait in the browser until it says they are stored.

const RETRY_MS = 1500;
const TIMEOUT_MS = 20000;

const prefix = (token) => `affectmap:${token}:`;

// A browser may forbid storage, or have none left. Answers then wait in memory.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}

export function forget(token) {
  stored((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(prefix(token))) storage.removeItem(key);
  });
}

export class Outbox extends EventTarget {
  #memory = new Map();
  #sending = false;
  offline = false;

  // `done` is how many answers the server has. "change" fires when that, `next` or `offline` may have changed.
  constructor(token, done) {
    super();
    this.token = token;
    this.done = done;
    addEventListener("storage", () => this.send());
  }

  read(name) {
    return stored((storage) => storage.getItem(prefix(this.token) + name)) ?? this.#memory.get(`${name}`);
  }

  write(name, value) {
    this.#memory.set(`${name}`, value);
    stored((storage) => storage.setItem(prefix(this.token) + name, value));
  }

  // The first position that no tab has answered. Sent answers stay until the end, so there is never a gap.
  get next() {
    let position = this.done;
    while (this.read(position)) position += 1;
    return position;
  }

  add(position, answer) {
    if (!this.read(position)) this.write(position, answer);
    this.send();
  }

  async send() {
    this.dispatchEvent(new Event("change"));
    if (this.#sending) return;
    this.#sending = true;
    while (this.read(this.done)) {
      this.offline = !(await this.#post(this.read(this.done)));
      this.dispatchEvent(new Event("change"));
      if (this.offline) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#sending = false;
  }

  async #post(answer) {
    try {
      const response = await fetch(location.pathname, {
        method: "POST",
        body: new URLSearchParams(answer),
        headers: { Accept: "application/json" },
        signal: AbortSignal.timeout?.(TIMEOUT_MS),
      });
      if (response.status === 410) {
        // A deleted study may be brought back, and what has not been sent is then still wanted.
        if (!response.headers.has("Keep-Answers")) forget(this.token);
        location.reload();
        return false;
      }
      // Anything but our own reply, such as a proxy's error page, throws here and is tried again.
      const { done, incomplete } = await response.json();
      if (!Number.isInteger(done)) return false;
      this.done = done;
      if (incomplete) this.write(done, ""); // to be asked again
      return true;
    } catch {
      return false;
    }
  }
}
