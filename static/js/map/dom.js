// Building elements. Users' text only ever enters the page as text.

export const byId = (id) => document.getElementById(id);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export function formatted(column, row, { study }) {
  const isInSds = column.factor || (column.comparison && !column.towards);
  return column.values[row]?.toFixed(isInSds ? 2 : study.places).replace("-", "−") ?? "";
}
