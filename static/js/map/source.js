// Where the data comes from: the server, or the offline file itself.

export const POLL_MS = 2000;

async function get(url, headers) {
  const response = await fetch(url, { headers }).catch(() => undefined);
  if (!response) throw new Error("The server cannot be reached.");
  if (!response.ok || response.redirected) throw new Error("The server did not answer as expected. Reload the page.");
  return response;
}

const json = async (url) => (await get(url)).json();

async function served(urls) {
  const scene = await json(urls.scene);
  const about = (name, id) => urls[name].replace(/\/images\/0\b/, `/images/${id}`);
  return {
    scene,
    picture: (row) => scene.images.colour[row] && about("thumbnail", scene.images.id[row]),
    details: (id) => json(about("details", id)),
    profile: async (id) => (await get(about("profile", id), { "HX-Request": "true" })).text(),
    search: (query) => json(`${urls.search}?${query}&json`),
    // Whether they came, and fit this scene.
    async awaitRegions() {
      let [regions, pending] = [null, !scene.regions && scene.pending];
      while (pending) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        ({ regions, pending } = await json(`${urls.scene}?regions`));
      }
      return regions?.edition === scene.edition && Boolean((scene.regions = regions));
    },
    async load(column) {
      if (column.values) return;
      const { edition, values } = await json(`${urls.scene}?column=${column.key}`);
      if (edition !== scene.edition) throw new Error("The study has changed. Reload the page.");
      column.values = values;
    },
  };
}

function embedded({ scene, pictures }) {
  return { scene, picture: (row) => pictures[scene.images.id[row]], load() {} };
}

export async function openSource(root) {
  const inside = document.getElementById("embedded");
  const source = inside ? embedded(JSON.parse(inside.textContent)) : await served(root.dataset);
  const { axes, comparisons, images } = source.scene;
  const differences = comparisons.flatMap((each) => each.columns.map((column) => ({ ...column, comparison: each })));
  source.columns = new Map([...axes, ...differences].map((column) => [column.key, column]));
  source.rows = new Map(images.id.map((id, row) => [id, row]));
  return source;
}
