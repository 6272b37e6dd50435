// @ts-check
// The table of clusters, and its export.

/**
 * A column's class says from what width of screen on it is shown. An opened cluster has all the facts.
 * @typedef {{key: string, title: string, className: string, text: (c: Cluster) => string | number,
 *   rank?: (c: Cluster) => string | number, colour?: (c: Cluster) => string, note?: (c: Cluster) => string}} Column
 */

/** @type {Column[]} */
const columns = [
  { key: "name", title: "Cluster", className: "", text: (c) => c.name },
  { key: "verdict", title: "Verdict", className: "short", text: (c) => c.verdict, rank: (c) => verdicts.indexOf(c.verdict), colour: (c) => c.verdict },
  { key: "blockers", title: "Blockers", className: "short medium", text: (c) => c.blockers.join("\n") },
  {
    key: "deadline", title: "First deadline", className: "short", text: (c) => c.retirements[0]?.date || "",
    rank: (c) => c.retirements[0]?.date || "9999", colour: (c) => (outOfSupport(c) ? "blocked" : ""),
    note: (c) => [c.retirements[0]?.feature, c.retirementsUnchecked.length && "not fully checked"].filter(Boolean).join("; "),
  },
  { key: "network", title: "Network", className: "short wide", text: (c) => c.network.mode },
  { key: "policy", title: "Policy", className: "short wide", text: (c) => c.network.engine },
  { key: "version", title: "Version", className: "short medium", text: (c) => c.version },
  { key: "nodes", title: "Nodes", className: "number wide", text: (c) => c.nodes },
  { key: "steps", title: "Steps", className: "number wide", text: (c) => c.steps.length },
  { key: "reimages", title: "Reimages", className: "number wide", text: (c) => c.reimages },
];

/**
 * Returns the column that a view sorts by, if any. A minus before its key reverses the order.
 * @type {(view: URLSearchParams) => {column?: Column, descending: boolean}}
 */
function orderOf(view) {
  const sort = view.get("sort") || "";
  return { column: columns.find((column) => column.key === sort.replace(/^-/, "")), descending: sort.startsWith("-") };
}

/** @type {(clusters: Cluster[], view: URLSearchParams) => Cluster[]} */
function sorted(clusters, view) {
  const { column, descending } = orderOf(view);
  if (!column) return clusters;
  const rank = column.rank || column.text;
  return [...clusters].sort((a, b) => (descending ? -1 : 1) * collator.compare(String(rank(a)), String(rank(b))));
}

/** @type {(column: Column) => HTMLElement} */
function heading(column) {
  const sort = button(column.title, () => navigate((view) => view.set("sort", view.get("sort") === column.key ? "-" + column.key : column.key)));
  return Object.assign(element("th", column.className, sort), { scope: "col" });
}

/** @type {(c: Cluster) => HTMLElement} */
const detailRow = (c) => element("tr", "detail", Object.assign(element("td", "", ...detail(c)), { colSpan: columns.length }));

/** @type {(c: Cluster, opened: boolean) => HTMLElement[]} */
function rows(c, opened) {
  const opener = button(c.name, () => {
    opened = !opened;
    opener.setAttribute("aria-expanded", String(opened));
    record((view) => toggle(view, "open", c.id), true);
    if (opened) row.after(detailRow(c));
    else row.nextElementSibling?.remove();
  });
  opener.setAttribute("aria-expanded", String(opened));
  const cells = columns.slice(1).map((column) =>
    element("td", `${column.className} ${column.colour?.(c) || ""}`, String(column.text(c)), column.note ? element("div", "faint", column.note(c)) : ""));
  const row = element("tr", "", Object.assign(element("th", "", opener, element("div", "faint", c.resourceGroup)), { scope: "row" }), ...cells);
  return opened ? [row, detailRow(c)] : [row];
}

const pageSize = 200;

/**
 * Shows the first of the clusters, and as many more as it takes to reach each opened one.
 * @type {(clusters: Cluster[], most: number) => void}
 */
function showRows(clusters, most) {
  const opened = new Set(currentView().getAll("open").map((id) => id.toLowerCase()));
  /** @type {(c: Cluster) => boolean} */
  const isOpen = (c) => opened.has(c.id.toLowerCase());
  const shown = clusters.slice(0, Math.max(most, clusters.findLastIndex(isOpen) + 1));
  const body = element("tbody", "");
  for (const c of shown) body.append(...rows(c, isOpen(c)));
  $("tbody").replaceWith(body);
  $("#more").hidden = shown.length === clusters.length;
  $("#more").textContent = `Show more (${number(clusters.length - shown.length)} left)`;
  $("#more").onclick = () => {
    showRows(clusters, shown.length + pageSize);
    /** @type {HTMLElement} */ (document.querySelectorAll("tbody th button")[shown.length]).focus();
  };
}

const csvLines = new Map(report.clusters.map((c, i) => [c, report.csv[i + 1]]));

/** @type {(clusters: Cluster[]) => void} */
function exportCSV(clusters) {
  const byteOrderMark = "\ufeff"; // Excel needs it to read UTF-8.
  const file = new Blob([byteOrderMark, report.csv[0], ...clusters.map((c) => csvLines.get(c) || "")], { type: "text/csv" });
  Object.assign(element("a", ""), { href: URL.createObjectURL(file), download: `aks-fleet-${today}.csv` }).click();
}

/** @type {(matches: Cluster[], view: URLSearchParams, most: number) => void} */
function showClusters(matches, view, most) {
  const clusters = sorted(matches, view);
  const { column, descending } = orderOf(view);
  [...$("thead tr").children].forEach((cell, i) => {
    if (columns[i] === column) cell.setAttribute("aria-sort", descending ? "descending" : "ascending");
    else cell.removeAttribute("aria-sort");
  });
  const filters = filtersOf(view).map(describeFilter).join("; ");
  $("#count").textContent = `${number(clusters.length)} of ${count(report.clusters.length, "cluster")}, as of ${today}. ${filters ? filters + "." : "No filter."}`;
  $("#export").onclick = () => exportCSV(clusters);
  showRows(clusters, most);
}
