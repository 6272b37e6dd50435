// @ts-check
// The controls that filter, and the list of the filters in use.

const listed = facets.filter((facet) => facet.key !== "tag");
const mostTagsSuggested = 500;

/** @type {(name: string) => HTMLInputElement} */
const control = (name) => /** @type {HTMLInputElement} */ ($(`#filters [name=${name}]`));

/** @type {(key: string, value: string, inPlace?: boolean) => void} */
const setFilter = (key, value, inPlace) => navigate((view) => (value ? view.set(key, value) : view.delete(key)), inPlace);

/** @type {() => void} */
function addTypedTag() {
  const tag = control("tag").value.trim().replace(/\s*=\s*/, "=");
  control("tag").value = "";
  if (tag && !has(currentView(), "tag", tag)) navigate((view) => view.append("tag", tag));
}

/** @type {() => void} */
function makeFilters() {
  for (const facet of listed) {
    const select = document.createElement("select");
    select.name = facet.key;
    select.addEventListener("change", () => setFilter(facet.key, select.value));
    $("#filters").append(element("label", "", facet.label + " ", select));
  }
  const tags = [...tally(report.clusters, tagsOf).keys()].slice(0, mostTagsSuggested);
  $("#tags").append(...tags.sort(collator.compare).map((tag) => new Option("", tag)));
  // A name takes one entry of the history, and not one for each key.
  control("name").addEventListener("input", () => setFilter("name", control("name").value, currentView().has("name") && control("name").value !== ""));
  // Leaving the field for a button must not redraw the page before the click lands.
  let pressed = false;
  for (const type of ["pointerdown", "pointerup"]) addEventListener(type, () => (pressed = type === "pointerdown"));
  control("tag").addEventListener("change", () => (pressed ? addEventListener("click", addTypedTag, { once: true }) : addTypedTag()));
  control("tag").addEventListener("keydown", (event) => event.key === "Enter" && addTypedTag());
  $("#filters").addEventListener("submit", (event) => event.preventDefault());
}

/**
 * Gives each option the number of clusters that choosing it would leave.
 * @type {(facet: Facet, filters: Filter[]) => void}
 */
function showOptions(facet, filters) {
  const counts = tally(matching(filters.filter(([key]) => key !== facet.key)), facet.values);
  const asked = filters.findLast(([key]) => key === facet.key)?.[1] || "";
  const chosen = [...counts.keys()].find((value) => same(value, asked)) || asked;
  const values = [...new Set([...counts.keys(), chosen])].filter(Boolean).sort(collator.compare);
  control(facet.key).replaceChildren(new Option("any", ""), ...values.map((value) => new Option(`${value} (${number(counts.get(value) || 0)})`, value)));
  control(facet.key).value = chosen;
}

/** @type {(label: string, filters: Filter[]) => HTMLElement} */
function remover(label, filters) {
  return button(label, () => {
    navigate((view) => filters.forEach(([key, value]) => has(view, key, value) && toggle(view, key, value)));
    control("name").focus(); // The button is gone.
  });
}

/** @type {(filters: Filter[]) => void} */
function showFilters(filters) {
  control("name").value = currentView().get("name") || "";
  for (const facet of listed) showOptions(facet, filters);
  const chips = filters.map((filter) => {
    const chip = remover(describeFilter(filter), [filter]);
    chip.className = "chip";
    chip.setAttribute("aria-label", "Remove the filter " + describeFilter(filter));
    return chip;
  });
  $("#applied").replaceChildren(...(chips.length ? ["Everything below is filtered by ", ...chips, remover("Clear all", filters)] : []));
}
