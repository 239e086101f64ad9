// The side panel: the chosen image's profile, and what the map has drawn about it.

import { explained } from "./chosen.js";
import { byId, element, formatted } from "./dom.js";
import { aboutRegions } from "./regions.js";
import { POLL_MS } from "./source.js";

const profile = byId("profile");

// The offline file has no server to ask, but holds every estimate.
function ownProfile(row, { scene, picture }) {
  const [name, src] = [scene.images.name[row], picture(row)];
  const lines = scene.axes.map((axis) =>
    element("tr", {}, element("th", { scope: "row" }, axis.title), element("td", {}, formatted(axis, row, scene))),
  );
  return [
    ...(src ? [element("img", { src, alt: "", className: "large" })] : []),
    element("h2", {}, name),
    element(
      "p",
      { className: "quiet" },
      row < scene.rated ? "Estimated from its ratings." : "Predicted from its pixels.",
    ),
    element("table", { className: "profile" }, element("tbody", {}, ...lines)),
  ];
}

export class Panel {
  neighbours = [];
  details;
  #id;

  constructor(source, { arrived, failed, choose }) {
    Object.assign(this, { source, arrived, failed });
    byId("close").onclick = () => choose(undefined);
    profile.addEventListener("click", (event) => {
      const row = source.rows.get(Number(event.target.closest("[data-stimulus]")?.dataset.stimulus));
      if (row === undefined || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      choose(row);
    });
  }

  open(row) {
    const { source } = this;
    const id = source.scene.images.id[row];
    if (id === this.#id) return;
    [this.#id, this.neighbours, this.details] = [id, [], undefined];
    [byId("about").hidden, byId("chosen").hidden] = [id !== undefined, id === undefined];
    if (id === undefined) profile.replaceChildren();
    else if (source.profile) Promise.all([this.#fetchProfile(id), this.#fetchDetails(id)]).catch(this.failed);
    else profile.replaceChildren(...ownProfile(row, source));
  }

  explain(state) {
    const sentences = [...aboutRegions(state), ...explained(state)];
    if (state.showsChosen && this.details?.pending) sentences.push("Its 95% region is being worked out.");
    byId("drawn").textContent = sentences.join(" ");
  }

  async #fetchProfile(id) {
    const html = await this.source.profile(id);
    if (id !== this.#id) return;
    const hadFocus = profile.contains(document.activeElement);
    profile.innerHTML = html; // our own template, which has escaped what users wrote
    htmx.process(profile);
    if (hadFocus) byId("close").focus({ preventScroll: true });
    byId("panel").scrollTop = 0;
    this.neighbours = [...profile.querySelectorAll("[data-stimulus]")].map(({ dataset }) => Number(dataset.stimulus));
    this.arrived();
  }

  async #fetchDetails(id) {
    while (id === this.#id) {
      const details = await this.source.details(id);
      if (id !== this.#id) return;
      this.details = details;
      this.arrived();
      if (!details.pending) return;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }
}
