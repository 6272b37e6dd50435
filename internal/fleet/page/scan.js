// @ts-check
// What was scanned and how, and what could not be read. No filter changes these.

/** @type {() => Node | string} */
function scope() {
  const named = report.scan.arguments.map((name) => (name === "-" ? "standard input" : name));
  const subscriptions = new Set(report.clusters.map((c) => c.subscription.toLowerCase()));
  const found = `${count(report.clusters.length, "cluster")} in ${count(subscriptions.size, "subscription")}`;
  if (named.length > 3) return disclosure(`${found}, from ${number(named.length)} files or names`, element("code", "", named.join(", ")));
  if (named.length > 0) return `${found}, from ${named.join(", ")}`;
  const chosen = report.scan.flags.some((flag) => flag.startsWith("--subscription "));
  return `${found}, from a search of ${chosen ? "the subscriptions in the flags" : "every subscription that the login could see"}`;
}

/** @type {() => void} */
function showAbout() {
  const { version, flags, deep } = report.scan;
  const typed = element("code", "", flags.join(" "));
  $("#about").append(...factItems([
    ["As of", `${today}, by akshift ${version}`],
    ["Scope", scope()],
    ["Flags", flags.length > 10 ? disclosure(count(flags.length, "flag"), typed) : typed],
    ["Depth", deep
      ? "With --deep: clusters in Azure were read in full, their Kubernetes API included. A file gives only what it holds."
      : "Without --deep: no Kubernetes API was queried. Checks that need it ran only where a snapshot held the data."],
  ]));
}

/**
 * Returns a reason without the IDs and quoted names in it, which differ from scope to scope.
 * @type {(gap: Gap) => string}
 */
const commonReason = (gap) =>
  gap.reason.replace(/\B'[^']*'|"[^"]*"|\/subscriptions\/[^\s:,]*[^\s:,.]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi, "…");

/** @type {() => void} */
function showUnread() {
  /** @type {Map<string, Gap[]>} */
  const groups = new Map();
  for (const gap of report.unread) {
    const reason = commonReason(gap);
    groups.get(reason)?.push(gap) || groups.set(reason, [gap]);
  }
  /** @type {(gaps: Gap[]) => string} */
  const scopes = (gaps) => count(new Set(gaps.map((gap) => gap.scope)).size, "scope");
  $("#unread").hidden = groups.size === 0;
  $("#unread summary").append(`${scopes(report.unread)} could not be read, for ${count(groups.size, "reason")}`);
  for (const [reason, gaps] of [...groups].sort(([, a], [, b]) => b.length - a.length)) {
    const list = element("ul", "");
    for (const gap of gaps) list.append(element("li", "", element("code", "", gap.scope), gap.reason === reason ? "" : element("div", "faint", gap.reason)));
    $("#unread").append(disclosure(`${scopes(gaps)}: ${reason}`, list));
  }
}
