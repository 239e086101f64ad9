// The same images as a table: sorted, paged and selected with a keyboard alone.

import { byId, element, formatted } from "./dom.js";

const PAGE = 25;
const collator = new Intl.Collator(undefined, { numeric: true });
let last; // sorting a large collection is too slow to repeat for every tick

function columnsOf({ scene, view, frame, lit }, source) {
  const { id, name, category } = scene.images;
  const keys = new Set([...frame.axes.map(({ key }) => key), view.z, view.colour, view.on]);
  const numbers = [...keys].map((key) => source.columns.get(key)).filter((column) => column?.values);
  return [
    { key: "name", title: "Image", isText: true, value: (row) => name[row] },
    lit.size && { key: "rank", title: "Match", value: (row) => lit.get(id[row]) },
    scene.categories.length && {
      key: "category",
      title: "Category",
      isText: true,
      value: (row) => scene.categories[category[row]],
    },
    scene.rated < id.length && {
      key: "rated",
      title: "Values",
      isText: true,
      value: (row) => (row < scene.rated ? "Rated" : "Predicted"),
    },
    ...numbers.map((column) => ({
      key: column.key,
      title: column.towards ? `${column.title}: ${column.comparison.groups.join(" − ")}` : column.title,
      value: (row) => column.values[row],
      text: (row) => formatted(column, row, scene),
    })),
  ].filter(Boolean);
}

// Whatever has no value comes last, either way round.
function sorted(rows, { value, isText }, sign) {
  const compare = isText ? collator.compare : (a, b) => a - b;
  const isMissing = (each) => each === null || each === undefined;
  return rows
    .toSorted((a, b) => a - b)
    .map((row) => [row, value(row)])
    .sort(([, a], [, b]) => (isMissing(a) || isMissing(b) ? isMissing(a) - isMissing(b) : sign * compare(a, b)))
    .map(([row]) => row);
}

export function drawTable(state, source, { change, choose, select }) {
  const { scene, view, matching, selected } = state;
  const columns = columnsOf(state, source);
  const asked = columns.find(({ key }) => key === view.sort.replace(/^-/, ""));
  const by = asked ?? columns.find(({ key }) => key === "rank") ?? columns[0];
  const sign = asked && view.sort.startsWith("-") ? -1 : 1;
  const pages = Math.max(1, Math.ceil(matching.length / PAGE));
  const page = Math.max(1, Math.min(pages, parseInt(view.page) || 1));
  const sorting = [matching, state.lit, by.key, sign];
  if (sorting.some((each, at) => each !== last?.sorting[at])) last = { sorting, rows: sorted(matching, by, sign) };
  const rows = last.rows.slice((page - 1) * PAGE, page * PAGE);
  const button = (id, onclick, ...content) =>
    element("button", { id, onclick, type: "button", className: "link" }, ...content);

  function tick(id, ariaLabel, chosen) {
    const ids = chosen.map((row) => scene.images.id[row]);
    const checked = ids.length > 0 && ids.every((each) => selected.has(each));
    return element("input", { id, ariaLabel, checked, type: "checkbox", onchange: () => select(ids, !checked) });
  }

  function heading(column) {
    const sort = () => change({ sort: (column === by && sign > 0 ? "-" : "") + column.key, page: "1" });
    const ariaSort = column !== by ? null : sign > 0 ? "ascending" : "descending";
    const properties = { scope: "col", className: column.isText ? "text" : "", ariaSort };
    return element("th", properties, button(`sort-${column.key}`, sort, column.title));
  }

  function entry(row) {
    const [id, name, src] = [scene.images.id[row], scene.images.name[row], source.picture(row)];
    const opener = button(`open-${id}`, () => choose(row), src && element("img", { src, alt: "" }), name);
    const cells = columns
      .slice(1)
      .map(({ text, value, isText }) => element("td", { className: isText ? "text" : "" }, (text ?? value)(row)));
    const first = element("td", {}, tick(`tick-${id}`, `Select ${name}`, [row]));
    const ariaCurrent = row === state.chosen ? "true" : null;
    return element("tr", { ariaCurrent }, first, element("th", { scope: "row" }, opener), ...cells);
  }

  const turn = (id, text, to) => {
    const exists = to >= 1 && to <= pages;
    return Object.assign(
      button(id, () => exists && change({ page: String(to) }), text),
      { ariaDisabled: !exists },
    );
  };
  const all = element("td", {}, tick("tick-all", "Select all that pass the filters", matching));
  const head = element("thead", {}, element("tr", {}, all, ...columns.map(heading)));
  const focused = document.activeElement.id;
  byId("rows").replaceChildren(element("table", {}, head, element("tbody", {}, ...rows.map(entry))));
  byId("pages").replaceChildren(
    turn("previous", "Previous", page - 1),
    `Page ${page.toLocaleString("en")} of ${pages.toLocaleString("en")}`,
    turn("next", "Next", page + 1),
  );
  if (focused) byId(focused)?.focus({ preventScroll: true });
}
