// @ts-check
// An opened cluster: what stops it and the remedy, then the command to run, then the rest.

/**
 * Makes a command's text and the button that copies it.
 * @type {(text: string) => (Node | string)[]}
 */
function copyable(text) {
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
  return [code, " ", Object.assign(copy, { className: "copy" })];
}

/** @type {(text: string) => HTMLElement} */
const command = (text) => element("div", "command", ...copyable(text));

/**
 * Splits text at its backticks. A whole command can be copied, and at the end it gets a line of its own.
 * @type {(text: string) => (Node | string)[]}
 */
function withCode(text) {
  const parts = text.replace(/(`(az|kubectl) [^`]*`)\.$/, "$1").split("`");
  return parts.flatMap((part, i) => {
    if (i % 2 === 0) return [part];
    if (!/^(az|kubectl) .* -/.test(part)) return [element("code", "", part)];
    return i === parts.length - 2 && !parts[i + 1] ? [command(part)] : copyable(part);
  });
}

/** @type {(f: Finding) => HTMLElement} */
function findingItem(f) {
  const severity = element("strong", f.accepted ? "info" : f.severity, f.accepted ? "accepted " : f.severity + " ");
  return element("div", "finding",
    element("p", "", severity, element("code", "", f.code), ` ${f.subject}: ${f.message}`),
    element("div", "", element("span", "faint", "Remedy: "), ...withCode(f.remedy)));
}

/** @type {(step: Step) => HTMLElement} */
function stepItem(step) {
  const facts = [`Reimages ${count(step.reimages, "node")}.`, step.reversible ? "Can be undone." : "Cannot be undone."];
  if (step.policyUnenforced) facts.push("Network policy is not enforced.");
  return element("li", "", step.title + ". ", element("span", "faint", facts.join(" ")));
}

/** @type {Record<string, string>} */
const beforeCommand = {
  blocked: "Resolve the blockers first. This command then repeats every check and shows the plan.",
  unchecked: "This command reads the cluster in full, runs the missing checks and shows the plan.",
  ready: "This command repeats every check and shows the plan.",
};

/** @type {(c: Cluster) => HTMLElement[]} */
function migration(c) {
  if (!c.command) return [];
  const parts = [element("p", "", beforeCommand[c.verdict], " It changes nothing until you add ", element("code", "", "--apply"), "."), command(c.command)];
  if (c.steps.length) parts.push(element("ol", "", ...c.steps.map(stepItem)));
  if (c.steps.length && c.verdict === "ready" && !overridden(c).length) {
    const caution = element("p", "", "These run no check and wait for no health gate. The cluster may have changed since it was read.");
    parts.push(disclosure("The same steps with the Azure CLI", caution, ...c.steps.map((step) => command(step.command))));
  }
  return parts;
}

/** @type {(text: string, pools?: string[]) => string} */
const withPools = (text, pools) => (pools ? `${text} (node ${pools.length > 1 ? "pools" : "pool"} ${pools.join(", ")})` : text);

/** @type {(url: string) => HTMLElement} */
const sourceLink = (url) => Object.assign(element("a", "", "Source"), { href: url, rel: "noreferrer" });

/** @type {(r: Retirement) => HTMLElement} */
function retirementItem(r) {
  const { removal, effect, source } = /** @type {Deadline} */ (deadlines.get(r.feature));
  const stops = removal ? `Removal from Azure: ${removal}.` : "";
  return element("li", "dated", element("time", isPast(r.date) ? "blocked" : "", r.date || "no date"), element("span", "",
    withPools(r.feature, r.nodePools), isPast(r.date) ? ", already out of support. " : ". ",
    element("span", "faint", [r.date && !isPast(r.date) ? "From that date:" : "", effect, stops, r.caveat, ""].join(" ")), sourceLink(source)));
}

/** @type {(m: Move) => HTMLElement} */
const moveItem = (m) => element("li", "", withPools(m.title, m.nodePools) + ". ",
  element("span", "faint", m.resolves.length ? `Resolves ${m.resolves.join(", ")}. ` : "A later move needs this. ", ...withCode(m.note), " "), sourceLink(m.source));

/** @type {(prefix: string) => [number, number]} */
function bounds(prefix) {
  const [address, bits] = prefix.split("/");
  const start = address.split(".").reduce((sum, octet) => sum * 256 + Number(octet), 0);
  return [start, start + 2 ** (32 - Number(bits))];
}

/** @type {(a: string, b: string) => boolean} */
const overlap = (a, b) => bounds(a)[0] < bounds(b)[1] && bounds(b)[0] < bounds(a)[1];

/**
 * Draws a cluster's ranges and those that AKS reserves on one axis. Its steps are their ends: to
 * scale, a subnet would vanish.
 * @type {(ranges: AddressRange[]) => HTMLElement}
 */
function picture(ranges) {
  const own = ranges.filter((r) => !r.prefix.includes(":"));
  const pods = own.filter((r) => r.use === "pods").map((r) => r.prefix);
  /** @type {AddressRange[]} */
  const drawn = [
    ...own.map((r) => ({ ...r, overlaps: r.overlaps || (r.use === "pods" && report.reserved.some((other) => overlap(r.prefix, other))) })),
    ...report.reserved.map((prefix) => ({ prefix, use: "reserved by AKS", overlaps: pods.some((other) => overlap(prefix, other)) })),
  ];
  const ends = [...new Set(drawn.flatMap((r) => bounds(r.prefix)))].sort((a, b) => a - b);
  return element("ul", "ranges", ...drawn.map((r, i) => {
    const [from, to] = bounds(r.prefix).map((end) => ends.indexOf(end) / (ends.length - 1));
    const label = element("span", r.overlaps ? "blocked" : "", element("code", "", r.prefix), ` ${r.use} ${r.name || ""}`, r.overlaps ? " (overlaps)" : "");
    return element("li", "", label, element("div", "track", bar(r.overlaps ? "bad striped" : i < own.length ? "" : "reserved", from, to - from)));
  }));
}

/** @type {(c: Cluster) => HTMLElement} */
const clusterFacts = (c) => element("dl", "facts", ...factItems([
  ["Resource ID", element("code", "", c.id)],
  ["Location", c.location],
  ["Network", `${c.network.mode || "unknown"}, network policy: ${c.network.engine}`],
  ["Kubernetes", `${c.version || "unknown"}, on ${count(c.nodes, "node")}`],
  ["Tags", tagsOf(c).join(", ")],
  ["Seems managed by", c.managers.join(", ")],
  ["Can be adopted into", c.targets.join(", ")],
]));

/** @type {(c: Cluster) => HTMLElement[]} */
function detail(c) {
  /** @type {(severity: string) => Finding[]} */
  const open = (severity) => c.findings.filter((f) => f.severity === severity && !f.accepted);
  const [blockers, unchecked, accepted] = [open("blocker"), open("unchecked"), overridden(c)];
  /** @type {(tag: string, className: string, items: HTMLElement[]) => HTMLElement[]} */
  const list = (tag, className, items) => (items.length ? [element(tag, className, ...items)] : []);
  /** @type {[title: string, content: HTMLElement[]][]} */
  const sections = [
    ["Blockers", blockers.map(findingItem)],
    ["Overridden with --accept", accepted.map(findingItem)],
    ["Network migration", migration(c)],
    ["Checks that could not run", unchecked.map(findingItem)],
    ["Other findings", c.findings.filter((f) => ![...blockers, ...unchecked, ...accepted].includes(f)).map(findingItem)],
    ["What loses support, and when", [
      ...list("ul", "retirements", featuresOf(c).map(retirementItem)),
      ...c.retirementsUnchecked.map((u) => element("p", "", element("strong", "unchecked", "unchecked "), u.reason)),
    ]],
    ["Moves, in order", list("ol", "moves", c.moves.map(moveItem))],
    ["Address ranges, in order and not to scale", c.ranges.length ? [picture(c.ranges)] : []],
    ["About the cluster", [clusterFacts(c)]],
  ];
  return sections.flatMap(([title, content]) => (content.length ? [element("h3", "", title), ...content] : []));
}
