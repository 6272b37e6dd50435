// @ts-check
/// <reference path="../ui/page.js" />

/**
 * The shapes of `akshift policy -o json`, with three sentences beside them.
 * @typedef {{policy: string, kind: string, field: string, file?: string, line?: number}} PolicyLocation
 * @typedef {PolicyLocation & {change: string, sources: string[], destinations: string[], ports: string[], direction: string,
 *   addresses?: string, cause: string, guess?: string}} Flow
 * @typedef {{name: string, type: string, namespace?: string}} Endpoint
 * @typedef {{code: string, severity: string, subject: string, message: string, remedy: string, file?: string, line?: number,
 *   accepted?: boolean}} PolicyFinding
 * @typedef {{title: string, basis: string, summary: string, flows: Flow[], endpoints: Endpoint[], findings: PolicyFinding[],
 *   assumptions: string[], read: {namespaces: string[]},
 *   fix?: {after: number, meanwhile: Flow[], remaining: Flow[], cautions: string[], omitted: (PolicyLocation & {reason: string})[]}}} Comparison
 */

/** @type {Comparison} */
const result = JSON.parse($("#data").textContent ?? "");

/** The rows and columns that are no namespace, by the type of their endpoints. No namespace has such a name. */
const beyond = new Map([["stand-in", "any other namespace"], ["node", "the nodes"], ["outside", "outside the cluster"]]);
const beyondNames = [...beyond.values()];

/** The row or column of each endpoint. */
const groups = new Map(result.endpoints.map((e) => [e.name, e.namespace ?? beyond.get(e.type) ?? ""]));

const stage = /** @type {HTMLSelectElement} */ ($("#stage select"));
const withUnchanged = /** @type {HTMLInputElement} */ ($("#unchanged"));

/** @returns {Flow[]} */
function flowsShown() {
  if (!result.fix || stage.value === "none") return result.flows;
  return stage.value === "meanwhile" && result.fix.after > 0 ? result.fix.meanwhile : result.fix.remaining;
}

/** @type {(names: string[]) => Set<string>} */
const groupsOf = (names) => new Set(names.map((name) => groups.get(name) ?? ""));

/** @type {(from: string, to: string) => string} */
const link = (from, to) => "#" + new URLSearchParams({ from, to });

/** @type {(at: PolicyLocation) => string} */
const where = (at) => (at.file ? `${at.file}:${at.line}` : at.field);

/**
 * @param {"row" | "col"} scope
 * @param {string} name
 * @returns {HTMLElement}
 */
function header(scope, name) {
  const made = element("th", beyondNames.includes(name) ? "beyond" : "", element("span", "", name));
  made.setAttribute("scope", scope);
  made.title = name;
  return made;
}

/**
 * @param {string} from
 * @param {string} to
 * @param {Flow[]} flows
 * @returns {HTMLElement}
 */
function cell(from, to, flows) {
  const counts = ["cut", "opened"].flatMap((change) => {
    const policies = new Set(flows.filter((f) => f.change === change).map((f) => f.policy));
    return policies.size ? [element("span", change, `${policies.size} ${change}`)] : [];
  });
  if (!counts.length) return element("td", "");
  const open = element("a", "", ...counts);
  open.setAttribute("href", link(from, to));
  open.setAttribute("aria-label", `From ${from} to ${to}: ${counts.map((c) => c.textContent).join(", ")}`);
  return element("td", "", open);
}

/** @returns {void} */
function drawMatrix() {
  /** @type {Map<string, Map<string, Flow[]>>} */
  const cells = new Map();
  const destinations = new Set();
  for (const flow of flowsShown()) {
    const ends = groupsOf(flow.destinations);
    ends.forEach((to) => destinations.add(to));
    for (const from of groupsOf(flow.sources)) {
      const row = cells.get(from) ?? new Map();
      cells.set(from, row);
      for (const to of ends) row.set(to, row.get(to) ?? []).get(to).push(flow);
    }
  }
  const all = [...result.read.namespaces, ...beyondNames];
  const rows = all.filter((name) => withUnchanged.checked || cells.has(name));
  const columns = all.filter((name) => withUnchanged.checked || destinations.has(name));
  $("table").replaceChildren(
    element("thead", "", element("tr", "", element("th", "", "from ↓ to →"), ...columns.map((to) => header("col", to)))),
    element("tbody", "", ...rows.map((from) =>
      element("tr", "", header("row", from), ...columns.map((to) => cell(from, to, cells.get(from)?.get(to) ?? []))))),
  );
  $("table").hidden = !rows.length;
  $("#none").hidden = cells.size > 0;
  drawFlows();
}

/**
 * @param {(Node | string)[]} heading
 * @param {Record<string, string | undefined>} facts
 * @returns {HTMLElement}
 */
function card(heading, facts) {
  const terms = Object.entries(facts).flatMap(([term, text]) => (text ? [element("dt", "", term), element("dd", "", text)] : []));
  return element("article", "", element("h3", "", ...heading), element("dl", "", ...terms));
}

/**
 * Lists the flows of the cell that the URL's fragment names.
 * @returns {void}
 */
function drawFlows() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const from = asked.get("from") ?? "", to = asked.get("to") ?? "";
  const cards = flowsShown().flatMap((flow) => {
    const sources = flow.sources.filter((name) => groups.get(name) === from);
    const destinations = flow.destinations.filter((name) => groups.get(name) === to);
    if (!sources.length || !destinations.length) return [];
    return [card([element("span", flow.change, flow.change), ` by ${flow.kind} ${flow.policy}`], {
      From: sources.join(", "), To: destinations.join(", "), Ports: flow.ports.join(", "),
      "Only at addresses": flow.addresses, Rule: where(flow), Cause: flow.cause, "Not confirmed": flow.guess,
    })];
  });
  $("#flows").replaceChildren(element("h2", "", `From ${from} to ${to}`));
  cards.forEach((made) => $("#flows").append(made));
  $("#flows").hidden = !cards.length;
  document.querySelectorAll("td a").forEach((open) => {
    open.ariaCurrent = open.getAttribute("href") === link(from, to) ? "true" : null;
  });
}

$("#title").textContent = result.title;
$("footer").textContent = result.basis.replaceAll("`", "");
$("#matrix").hidden = !result.flows.length;
$("#findings").hidden = !result.findings.length;
for (const f of result.findings) {
  const severity = element("span", f.severity, f.accepted ? `${f.severity}, accepted` : f.severity);
  $("#findings").append(card([severity, ` ${f.code}: ${f.subject}`], { Where: f.file && `${f.file}:${f.line}`, What: f.message, Remedy: f.remedy }));
}
if (result.fix) {
  $("#fix").hidden = $("#stage").hidden = false;
  const gap = result.fix.meanwhile.length ? ["Some flows differ from when Cilium starts until you apply the fix's Cilium policies. The matrix can show them."] : [];
  for (const sentence of [result.summary, ...gap, ...result.fix.cautions]) $("#fix").append(element("p", "", sentence));
  for (const o of result.fix.omitted) $("#fix").append(card([`Not fully preserved: ${o.policy}`], { Rule: where(o), Why: o.reason }));
}
$("#assumptions").hidden = !result.assumptions.length;
$("#assumptions ul").append(...result.assumptions.map((sentence) => element("li", "", sentence)));
stage.addEventListener("change", drawMatrix);
withUnchanged.addEventListener("change", drawMatrix);
addEventListener("hashchange", () => {
  drawFlows();
  $("#flows").focus();
});
drawMatrix();
