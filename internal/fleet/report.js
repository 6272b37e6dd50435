// @ts-check
/// <reference path="../ui/page.js" />

/**
 * The shapes of `akshift scan -o json`.
 * @typedef {{prefix: string, use: string, name?: string, overlaps: boolean}} AddressRange
 * @typedef {{code: string, severity: string, subject: string, message: string, remedy: string, accepted?: boolean}} Finding
 * @typedef {{title: string, reimages: number, reversible: boolean, policyUnenforced: boolean, command: string}} Step
 * @typedef {{id: string, name: string, resourceGroup: string, location: string, version: string, nodes: number,
 *   tags: Record<string, string>, network: {mode: string, engine: string}, retirements: {feature: string, date: string}[],
 *   managers: string[], targets: string[], verdict: string, steps: Step[], reimages: number, blockers: string[],
 *   findings: Finding[], ranges: AddressRange[]}} Cluster
 * @typedef {{summary: {kubenet: number, ready: number, blocked: number, unchecked: number, daysLeft: number, asOf: string},
 *   blockers: {code: string, title: string, clusters: number}[], clusters: Cluster[], unread: {scope: string, reason: string}[]}} Scan
 * @typedef {{title: string, value: (c: Cluster) => string | number, numeric?: boolean}} Column
 */

/** @type {(label: string, act: (button: HTMLElement) => void) => HTMLElement} */
function button(label, act) {
  const made = element("button", "", label);
  made.addEventListener("click", () => act(made));
  return made;
}

/** @type {(className: string, left: number, width: number) => HTMLElement} */
function bar(className, left, width) {
  const made = element("div", "bar " + className);
  Object.assign(made.style, { marginLeft: 100 * left + "%", width: 100 * width + "%" });
  return made;
}

/** @type {Scan} */
const scan = JSON.parse($("#data").textContent || "");
const find = /** @type {HTMLInputElement} */ ($("#find"));
const verdict = /** @type {HTMLSelectElement} */ ($("#verdict"));

/** @type {() => void} */
function showSummary() {
  const s = scan.summary;
  /** @type {[string, number, string][]} */
  const figures = [
    ["on kubenet", s.kubenet, ""], ["ready", s.ready, "ready"], ["blocked", s.blocked, "blocked"],
    ["unchecked", s.unchecked, "unchecked"], [s.daysLeft < 0 ? "days overdue" : "days left", Math.abs(s.daysLeft), ""],
  ];
  for (const [label, n, className] of figures) {
    $("#figures").append(element("div", "", element("dt", "", label), element("dd", className, n.toLocaleString("en"))));
  }
  for (const gap of scan.unread) $("#unread ul").append(element("li", "", element("code", "", gap.scope), ": " + gap.reason));
  for (const blocker of scan.blockers) {
    const name = button(blocker.title, () => {
      find.value = blocker.code;
      verdict.value = "blocked";
      showClusters(pageSize);
      find.focus();
    });
    const size = bar("", 0, (0.9 * blocker.clusters) / scan.blockers[0].clusters);
    $("#hurdles ol").append(element("li", "", name, element("div", "measure", size, String(blocker.clusters))));
  }
  $("#unread").hidden = scan.unread.length === 0;
  $("#hurdles").hidden = scan.blockers.length === 0;
  $("footer").append(`Made by akshift on ${s.asOf}. Unchecked means that no blocker was found, and that some check could not run.`);
}

/** @type {(text: string) => HTMLElement} */
function command(text) {
  const code = element("code", "", text);
  const copy = button("Copy", async (self) => {
    try {
      await navigator.clipboard.writeText(text);
      self.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(code);
      self.textContent = "Selected";
    }
  });
  return element("div", "command", code, copy);
}

/** @type {(step: Step) => HTMLElement} */
function stepItem(step) {
  const facts = [`Reimages ${step.reimages} nodes.`, step.reversible ? "Can be undone." : "Cannot be undone."];
  if (step.policyUnenforced) facts.push("Network policy is not enforced.");
  return element("li", "", step.title + ". ", element("span", "faint", facts.join(" ")), command(step.command));
}

/** @type {(f: Finding) => HTMLElement} */
function findingItem(f) {
  const parts = f.remedy.split("`"); // Every other one is code.
  const remedy = parts.map((part, i) => {
    if (i % 2 === 0) return part.replace(/^\.$/, "");
    return /^(az|kubectl) .* -/.test(part) ? command(part) : element("code", "", part);
  });
  return element("div", "finding",
    element("p", "", element("strong", f.accepted ? "info" : f.severity, f.accepted ? "accepted " : f.severity + " "), element("code", "", f.code), ` ${f.subject}: ${f.message}`),
    element("div", "faint", ...remedy));
}

/** @type {(prefix: string) => [number, number]} */
function bounds(prefix) {
  const [address, bits] = prefix.split("/");
  const start = address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
  return [start, start + 2 ** (32 - Number(bits))];
}

/**
 * Draws ranges on one axis, whose steps are their ends: to scale, a subnet would vanish.
 * @type {(ranges: AddressRange[]) => HTMLElement}
 */
function picture(ranges) {
  const drawn = ranges.filter((r) => !r.prefix.includes(":"));
  const ends = [...new Set(drawn.flatMap((r) => bounds(r.prefix)))].sort((a, b) => a - b);
  return element("ul", "ranges", ...drawn.map((r) => {
    const [from, to] = bounds(r.prefix).map((end) => ends.indexOf(end) / (ends.length - 1));
    const label = element("span", r.overlaps ? "blocked" : "", element("code", "", r.prefix), ` ${r.use} ${r.name || ""}`, r.overlaps ? " (overlaps)" : "");
    return element("li", "", label, element("div", "track", bar(r.overlaps ? "overlap" : "", from, to - from)));
  }));
}

/** @type {(c: Cluster) => string[]} */
const tagsOf = (c) => Object.entries(c.tags).map(([key, value]) => `${key}=${value}`);

/** @type {(c: Cluster) => HTMLElement} */
function detail(c) {
  const cell = element("td", "", element("p", "faint", element("code", "", c.id)));
  cell.setAttribute("colspan", String(columns.length));
  /** @type {[string, string[]][]} */
  const facts = [
    ["Tags", tagsOf(c)], ["Retirements", c.retirements.map((r) => `${r.feature} on ${r.date}`)],
    ["Seems managed by", c.managers], ["Can be adopted into", c.targets],
  ];
  for (const [label, values] of facts) {
    if (values.length) cell.append(element("p", "", element("span", "faint", label + ": "), values.join(", ")));
  }
  if (c.steps.length) cell.append(element("h3", "", "Steps"), element("ol", "", ...c.steps.map(stepItem)));
  if (c.findings.length) cell.append(element("h3", "", "Findings"), ...c.findings.map(findingItem));
  if (c.ranges.length) cell.append(element("h3", "", "Address ranges, in order and not to scale"), picture(c.ranges));
  return element("tr", "detail", cell);
}

/** @type {Column[]} */
const columns = [
  { title: "Cluster", value: (c) => c.name },
  { title: "Group", value: (c) => c.resourceGroup },
  { title: "Network", value: (c) => c.network.mode },
  { title: "Policy", value: (c) => c.network.engine },
  { title: "Version", value: (c) => c.version },
  { title: "Nodes", value: (c) => c.nodes, numeric: true },
  { title: "Verdict", value: (c) => c.verdict },
  { title: "Steps", value: (c) => c.steps.length, numeric: true },
  { title: "Reimages", value: (c) => c.reimages, numeric: true },
  { title: "Blockers", value: (c) => c.blockers.join(", ") },
];

/** @type {Set<Cluster>} */
const opened = new Set();

/** @type {(c: Cluster) => HTMLElement[]} */
function rows(c) {
  const toggle = button(c.name, () => {
    if (opened.delete(c)) {
      row.nextElementSibling?.remove();
    } else {
      opened.add(c);
      row.after(detail(c));
    }
    toggle.setAttribute("aria-expanded", String(opened.has(c)));
  });
  toggle.setAttribute("aria-expanded", String(opened.has(c)));
  const cells = columns.slice(1).map((column) =>
    element("td", column.numeric ? "number" : column.title === "Verdict" ? c.verdict : "", String(column.value(c))));
  const row = element("tr", "", element("th", "", toggle), ...cells);
  return opened.has(c) ? [row, detail(c)] : [row];
}

const pageSize = 200;
const words = new Map(scan.clusters.map((c) =>
  [c, [c.id, c.location, c.network.mode, c.network.engine, c.version, ...c.blockers, ...c.managers, ...tagsOf(c)].join("\n").toLowerCase()]));
let limit = pageSize;

/** @type {(most: number) => void} */
function showClusters(most) {
  limit = most;
  const terms = find.value.toLowerCase().split(" ");
  const matching = scan.clusters.filter((c) => (!verdict.value || c.verdict === verdict.value) && terms.every((term) => words.get(c)?.includes(term)));
  $("tbody").replaceChildren(...matching.slice(0, limit).flatMap(rows));
  $("#count").textContent = `${matching.length} of ${scan.clusters.length}`;
  $("#more").hidden = matching.length <= limit;
}

/** @type {(column: Column) => HTMLElement} */
function heading(column) {
  const order = new Intl.Collator("en", { numeric: true });
  const cell = element("th", column.numeric ? "number" : "", button(column.title, () => {
    const direction = cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    scan.clusters.sort((a, b) => direction * order.compare(String(column.value(a)), String(column.value(b))));
    showClusters(pageSize);
  }));
  return cell;
}

showSummary();
$("thead tr").append(...columns.map(heading));
showClusters(pageSize);
find.addEventListener("input", () => showClusters(pageSize));
verdict.addEventListener("change", () => showClusters(pageSize));
$("#more").addEventListener("click", () => showClusters(limit + pageSize));
addEventListener("beforeprint", () => showClusters(Infinity));
addEventListener("afterprint", () => showClusters(pageSize));
