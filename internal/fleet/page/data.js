// @ts-check
// The scan, and the small parts that the page is made of. The scripts of this folder run as one.

/**
 * The shapes of `akshift scan -o json`, and what html.go adds.
 * @typedef {{prefix: string, use: string, name?: string, overlaps: boolean}} AddressRange
 * @typedef {{code: string, severity: string, subject: string, message: string, remedy: string, accepted?: boolean}} Finding
 * @typedef {{title: string, reimages: number, reversible: boolean, policyUnenforced: boolean, command: string}} Step
 * @typedef {{feature: string, date?: string, nodePools?: string[], caveat?: string}} Retirement
 * @typedef {{title: string, nodePools?: string[], resolves: string[], due?: string, note: string, source: string}} Move
 * @typedef {{feature: string, date?: string, removal?: string, effect: string, source: string}} Deadline
 * @typedef {{id: string, name: string, resourceGroup: string, subscription: string, location: string, version: string, nodes: number,
 *   tags: Record<string, string>, network: {mode: string, engine: string}, retirements: Retirement[], legacyFeatures: Retirement[],
 *   retirementsUnchecked: {reason: string}[], moves: Move[], managers: string[], targets: string[], verdict: string, steps: Step[],
 *   reimages: number, blockers: string[], findings: Finding[], ranges: AddressRange[], command?: string}} Cluster
 * @typedef {{scope: string, reason: string}} Gap
 * @typedef {{scan: {version: string, arguments: string[], flags: string[], deep: boolean, retirementsAsOf: string},
 *   summary: {daysLeft: number, asOf: string}, blockers: {code: string, title: string}[], timeline: Deadline[],
 *   clusters: Cluster[], unread: Gap[], reserved: string[], csv: string[]}} FleetReport
 */

/** @type {FleetReport} */
const report = JSON.parse($("#data").textContent || "");
const today = report.summary.asOf;
const deadlines = new Map(report.timeline.map((d) => [d.feature, d]));
const blockerTitles = new Map(report.blockers.map((b) => [b.code, b.title]));
const verdicts = ["blocked", "unchecked", "ready", "not-needed"];
const collator = new Intl.Collator("en", { numeric: true });

/** @type {(c: Cluster) => string[]} */
const tagsOf = (c) => Object.entries(c.tags).map(([key, value]) => `${key}=${value}`);

/** @type {(c: Cluster) => Retirement[]} */
const featuresOf = (c) => [...c.retirements, ...c.legacyFeatures];

/** @type {(date: string | undefined) => boolean} */
const isPast = (date) => date !== undefined && date <= today;

/**
 * Returns the findings that would count against a cluster, had they not been accepted.
 * @type {(c: Cluster) => Finding[]}
 */
const overridden = (c) => c.findings.filter((f) => f.accepted && ["blocker", "unchecked"].includes(f.severity));

/** @type {(c: Cluster) => boolean} */
const outOfSupport = (c) => isPast(c.retirements[0]?.date);

/** @type {(n: number) => string} */
const number = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string) => string} */
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Returns how many of the clusters have each value, the commonest first.
 * @type {(clusters: Cluster[], valuesOf: (c: Cluster) => string[]) => Map<string, number>}
 */
function tally(clusters, valuesOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const value of clusters.flatMap(valuesOf)) counts.set(value, (counts.get(value) || 0) + 1);
  return new Map([...counts].sort(([a, m], [b, n]) => n - m || collator.compare(a, b)));
}

/** @type {(label: string, act: (button: HTMLElement) => void) => HTMLElement} */
function button(label, act) {
  const made = element("button", "", label);
  made.setAttribute("type", "button");
  made.addEventListener("click", () => act(made));
  return made;
}

/**
 * Makes a bar whose start and width are fractions of its track.
 * @type {(className: string, left: number, width: number) => HTMLElement}
 */
function bar(className, left, width) {
  const made = element("div", "bar " + className);
  Object.assign(made.style, { left: 100 * left + "%", width: 100 * width + "%" });
  return made;
}

/** @type {(summary: string, ...content: (Node | string)[]) => HTMLElement} */
const disclosure = (summary, ...content) => element("details", "", element("summary", "", summary), ...content);

/**
 * Makes the terms and descriptions of a list of facts, without the empty ones.
 * @type {(facts: [string, Node | string][]) => HTMLElement[]}
 */
const factItems = (facts) => facts.flatMap(([label, value]) => (value ? [element("dt", "", label), element("dd", "", value)] : []));
