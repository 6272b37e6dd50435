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
    ["out of support", those(outOfSupport), "blocked"],
    [daysLeft <= 0 ? "days since kubenet retired" : "days left for kubenet", Math.abs(daysLeft), ""],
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
  const accepted = clusters.filter((c) => overridden(c).length).length;
  $("#blockers p").textContent = caption(clusters, [
    counts.length === 0 && accepted === 0 && "No blocker was found.",
    accepted > 0 && `Findings that --accept overrode, in ${count(accepted, "cluster")}, are not counted.`,
    unchecked > 0 && `Some checks could not run for ${count(unchecked, "cluster")} (blocked or unchecked), so blockers may be missing.`,
  ]);
}

/** @type {(clusters: Cluster[], sentences: (string | false)[]) => string} */
const caption = (clusters, sentences) => (clusters.length ? sentences.filter(Boolean).join(" ") : "No cluster matches.");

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
  for (let year = thisYear + 1; year <= lastYear; year += Math.ceil((lastYear - thisYear) / 5)) tick(String(year), `${year}-01-01`);
  const row = element("li", "", element("span", ""), element("span", ""), track);
  row.setAttribute("aria-hidden", "true");
  return row;
}

/**
 * Returns the end of support, or once that is past the removal.
 * @type {(d: Deadline) => string}
 */
const nextDate = (d) => (isPast(d.date) ? d.removal : d.date) || "";

/** @type {(d: Deadline, n: number) => HTMLElement} */
function timelineRow(d, n) {
  const [end, gone] = [Math.max(position(d.date || today), 0), position(d.removal || today)];
  const track = element("div", "track", end > 0 ? bar("", 0, end) : "", gone > end ? bar(end > 0 ? "striped" : "bad striped", end, gone - end) : "");
  track.title = `End of support: ${d.date}.` + (d.removal ? ` Removal from Azure: ${d.removal}.` : "");
  const label = filterButton(d.feature + (isPast(d.date) ? " is removed" : ""), "retirement", d.feature);
  return element("li", "", element("span", "dated", element("time", "", nextDate(d)), label), amount(n), track);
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
  const coming = used.filter((d) => nextDate(d) > today).sort((a, b) => collator.compare(nextDate(a), nextDate(b)));
  $("#timeline div").replaceChildren(
    ...(coming.length ? [element("ol", "", axis(), ...coming.map((d) => timelineRow(d, n(d))))] : []),
    ...brief("Already out of support", "blocked", used.filter((d) => isPast(d.date))),
    ...brief("Legacy, with no end date", "", used.filter((d) => !d.date)),
  );
  const unchecked = clusters.filter((c) => c.retirementsUnchecked.length).length;
  $("#timeline > p").textContent = caption(clusters, [
    coming.length > 0 && "Solid: still supported. Striped: out of support, until Azure removes the node images.",
    used.length ? "Each number is a count of clusters." : "No retirement was found.",
    unchecked > 0 && `Some retirements could not be checked for ${count(unchecked, "cluster")}: see the Support filter.`,
    `Dates are as announced by ${report.scan.retirementsAsOf}; later announcements are missing.`,
  ]);
}
