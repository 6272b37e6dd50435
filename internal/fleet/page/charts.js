// @ts-check
// The figures, the blockers and the timeline, of the clusters that match the filters.

/** @type {(clusters: Cluster[]) => void} */
function showFigures(clusters) {
  /** @type {(test: (c: Cluster) => boolean) => number} */
  const those = (test) => clusters.filter(test).length;
  const { daysLeft } = report.summary;
  /** @type {[label: string, n: number, className: string][]} */
  const figures = [
    [clusters.length === 1 ? "cluster" : "clusters", clusters.length, ""],
    ["on kubenet", those((c) => c.network.mode === "kubenet"), ""],
    ["ready", those((c) => c.verdict === "ready"), "ready"],
    ["blocked", those((c) => c.verdict === "blocked"), "blocked"],
    ["unchecked", those((c) => c.verdict === "unchecked"), "unchecked"],
    ["out of support", those((c) => isPast(c.retirements[0]?.date)), "blocked"],
    [daysLeft < 0 ? "days since kubenet retired" : "days left for kubenet", Math.abs(daysLeft), ""],
  ];
  $("#figures").replaceChildren(...figures.map(([label, n, className]) =>
    element("div", "", element("dt", "", label), element("dd", n ? className : "", number(n)))));
}

/**
 * Makes a button that adds a filter to those in use, so that the list has the count beside it.
 * @type {(label: string, key: string, value: string) => HTMLElement}
 */
function filterButton(label, key, value) {
  const made = button(label, () => {
    navigate((view) => toggle(view, key, value));
    $("#clusters h2").focus();
  });
  made.setAttribute("aria-pressed", String(has(currentView(), key, value)));
  return made;
}

/** @type {(n: number) => HTMLElement} */
const amount = (n) => element("span", "number", number(n));

/** @type {(clusters: Cluster[]) => void} */
function showBlockers(clusters) {
  const counts = [...tally(clusters, (c) => c.blockers)];
  $("#blockers ol").replaceChildren(...counts.map(([code, n]) =>
    element("li", "", filterButton(blockerTitles.get(code) || code, "blocker", code), amount(n), element("div", "track", bar("bad", 0, n / counts[0][1])))));
  const unchecked = clusters.filter((c) => c.findings.some((f) => f.severity === "unchecked" && !f.accepted)).length;
  $("#blockers p").textContent = (counts.length ? "" : "No blocker was found. ") +
    (unchecked ? `Some checks could not run for ${count(unchecked, "cluster")}, so there may be ${counts.length ? "more" : "some"}.` : "");
}

// The axis of the timeline runs from today to the end of the year of the scan's last date.
const thisYear = Number(today.slice(0, 4));
const lastYear = Math.max(thisYear, ...report.timeline.map((d) => Number((d.removal || d.date || today).slice(0, 4))));

/** @type {(date: string) => number} */
const position = (date) => (Date.parse(date) - Date.parse(today)) / (Date.parse(`${lastYear + 1}-01-01`) - Date.parse(today));

/** @type {() => HTMLElement} */
function axis() {
  const track = element("div", "track axis");
  /** @type {(label: string, date: string) => void} */
  const tick = (label, date) => {
    const made = element("span", "", label);
    made.style.left = 100 * position(date) + "%";
    track.append(made);
  };
  if (position(`${thisYear + 1}-01-01`) > 0.15) tick("now", today); // If there is room.
  for (let year = thisYear + 1; year <= lastYear; year++) tick(String(year), `${year}-01-01`);
  const row = element("li", "", element("span", ""), element("span", ""), track);
  row.setAttribute("aria-hidden", "true");
  return row;
}

/** @type {(d: Deadline, n: number) => HTMLElement} */
function timelineRow({ feature, date = today, removal = date }, n) {
  const [end, gone] = [position(date), position(removal)];
  const track = element("div", "track", bar("", 0, end), gone > end ? bar("striped", end, gone - end) : "");
  track.title = `Supported until ${date}` + (gone > end ? `, and stops working on ${removal}` : "");
  return element("li", "", element("span", "dated", element("time", "", date), filterButton(feature, "retirement", feature)), amount(n), track);
}

/** @type {(clusters: Cluster[]) => void} */
function showTimeline(clusters) {
  const counts = tally(clusters, (c) => featuresOf(c).map((r) => r.feature));
  const used = report.timeline.filter((d) => counts.has(d.feature));
  /** @type {(d: Deadline) => number} */
  const n = (d) => counts.get(d.feature) || 0;
  /** @type {(title: string, className: string, some: Deadline[]) => HTMLElement[]} */
  const brief = (title, className, some) => some.length === 0 ? [] : [
    element("h3", className, title),
    element("ul", "brief", ...some.map((d) => element("li", "", d.date ? element("time", "", d.date) : "", filterButton(d.feature, "retirement", d.feature), amount(n(d))))),
  ];
  const coming = used.filter((d) => d.date && !isPast(d.date));
  $("#timeline div").replaceChildren(
    ...(coming.length ? [element("ol", "", axis(), ...coming.map((d) => timelineRow(d, n(d))))] : []),
    ...brief("Already out of support", "blocked", used.filter((d) => isPast(d.date))),
    ...brief("Legacy, with no end date", "", used.filter((d) => !d.date)),
  );
  const unchecked = clusters.filter((c) => c.retirementsUnchecked.length).length;
  $("#timeline > p").textContent = [
    coming.length ? "Solid: still supported. Striped: unsupported, until it stops working." : "",
    used.length ? "Each number is a count of clusters." : "No retirement was found.",
    unchecked ? `Some retirements could not be checked for ${count(unchecked, "cluster")}.` : "",
    `Dates are as announced by ${report.scan.retirementsAsOf}; later announcements are missing.`,
  ].join(" ").trim();
}
