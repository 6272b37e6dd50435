// @ts-check

/** Draws all that depends on the view. */
function show(mostRows = pageSize) {
  const view = currentView();
  const filters = filtersOf(view);
  const clusters = matching(filters);
  showFilters(filters);
  showFigures(clusters);
  showBlockers(clusters);
  showTimeline(clusters);
  showClusters(clusters, view, mostRows);
}

showAbout();
showUnread();
makeFilters();
$("thead tr").append(...columns.map(heading));
show();
document.querySelector(".detail")?.previousElementSibling?.scrollIntoView(); // A link to a cluster leads there.
$("#skip").addEventListener("click", () => $("#clusters h2").focus());
addEventListener("hashchange", () => show());
addEventListener("beforeprint", () => show(Infinity));
addEventListener("afterprint", () => show());
