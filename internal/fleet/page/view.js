// @ts-check
// The view: which clusters are shown, in what order, and which are open. It lives in the URL's
// fragment and nowhere else, so that a link, a reload and Back all restore it.

/**
 * A facet is something to filter by exactly, in any letter case. `values` gives what a cluster has.
 * @typedef {{key: string, label: string, values: (c: Cluster) => string[]}} Facet
 * @typedef {[key: string, value: string]} Filter
 */

/** @type {(c: Cluster) => string[]} */
function supportOf(c) {
  const states = [...(outOfSupport(c) ? ["out of support"] : []), ...(c.retirementsUnchecked.length ? ["not fully checked"] : [])];
  return states.length ? states : ["supported"];
}

/** @type {Facet[]} */
const facets = [
  { key: "tag", label: "Tag", values: (c) => [...tagsOf(c), ...Object.entries(c.tags).flat()] },
  { key: "verdict", label: "Verdict", values: (c) => [c.verdict] },
  { key: "blocker", label: "Blocker", values: (c) => c.blockers },
  { key: "retirement", label: "Retirement", values: (c) => featuresOf(c).map((r) => r.feature) },
  { key: "support", label: "Support", values: supportOf },
  { key: "subscription", label: "Subscription", values: (c) => [c.subscription] },
  { key: "location", label: "Location", values: (c) => [c.location] },
  { key: "network", label: "Network", values: (c) => [c.network.mode] },
];

/** @type {(a: string, b: string) => boolean} */
const same = (a, b) => a.toLowerCase() === b.toLowerCase();

/** @type {(key: string) => Facet | undefined} */
const facetOf = (key) => facets.find((facet) => facet.key === key);

const currentView = () => new URLSearchParams(location.hash.slice(1));

/** @type {(view: URLSearchParams) => Filter[]} */
const filtersOf = (view) => [...view].filter(([key, value]) => value && (key === "name" || facetOf(key)));

/** @type {(filter: Filter) => string} */
const describeFilter = ([key, value]) => `${facetOf(key)?.label || "Name contains"}: ${value}`;

/** @type {(c: Cluster, filter: Filter) => boolean} */
function passes(c, [key, value]) {
  const facet = facetOf(key);
  if (facet) return facet.values(c).some((own) => same(own, value));
  const name = `${c.resourceGroup}/${c.name}`.toLowerCase();
  return value.toLowerCase().split(" ").every((word) => name.includes(word));
}

/** @type {(filters: Filter[]) => Cluster[]} */
const matching = (filters) => report.clusters.filter((c) => filters.every((filter) => passes(c, filter)));

/**
 * Changes the view, as a new entry of the history or in the place of the current one.
 * @type {(change: (view: URLSearchParams) => void, inPlace?: boolean) => void}
 */
function record(change, inPlace) {
  const view = currentView();
  change(view);
  if (String(view) !== String(currentView())) history[inPlace ? "replaceState" : "pushState"](null, "", "#" + view);
}

/** @type {(change: (view: URLSearchParams) => void, inPlace?: boolean) => void} */
function navigate(change, inPlace) {
  record(change, inPlace);
  show();
}

/** @type {(view: URLSearchParams, key: string, value: string) => boolean} */
const has = (view, key, value) => view.getAll(key).some((own) => same(own, value));

/**
 * Adds a value to the view, or takes it out if it is there.
 * @type {(view: URLSearchParams, key: string, value: string) => void}
 */
function toggle(view, key, value) {
  const values = has(view, key, value) ? view.getAll(key).filter((own) => !same(own, value)) : [...view.getAll(key), value];
  view.delete(key);
  for (const kept of values) view.append(key, kept);
}
