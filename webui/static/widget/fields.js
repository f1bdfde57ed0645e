
// The owner's fields: their values in a result, and menus to filter and sort by them.
const MOST_KEYWORDS = 5;

function fieldValue(value, field, language) {
  if (field.type === "keyword") return [].concat(value).slice(0, MOST_KEYWORDS).join(", ");
  if (field.type === "date") {
    const parts = { 4: { year: "numeric" }, 7: { year: "numeric", month: "short" } }[value.length] ?? { dateStyle: "medium" };
    return new Date(value.slice(0, 10)).toLocaleDateString(language, { ...parts, timeZone: "UTC" });
  }
  const { unit, is_money } = field, isCode = /^[A-Z]{3}$/.test(unit);
  const format = new Intl.NumberFormat(language, {
    maximumFractionDigits: 6, minimumFractionDigits: is_money && value % 1 ? 2 : 0, useGrouping: !!unit || Math.abs(value) >= 1e4,
    ...(is_money && { style: "currency", currency: isCode ? unit : unit.length > 2 ? "CHF" : "EUR" }),
  });
  return format.formatToParts(value).map((part) => (part.type === "currency" && !isCode ? unit : part.value)).join("")
    + (unit && !is_money ? `\u00a0${unit}` : "");
}

function renderFields(hit, fields, language) {
  const shown = fields.filter((field) => field.shown && Object.hasOwn(hit.fields, field.name));
  return shown.length && element("dl", { class: "values" }, ...shown.map((field) => element("div", {},
    element("dt", {}, field.label), element("dd", { dir: "auto" }, fieldValue(hit.fields[field.name], field, language)))));
}

// `view` has the values of the parameters `field` and `sort`. `change` is given the next one.
function renderMenus(answer, view, change, { say, language }) {
  const own = answer.fields.some((field) => field.name === "section") ? [] : [{ name: "section", type: "keyword", label: say("section") }];
  const menu = (name, label, options) => element("details", { class: "menu", name: "menus", "data-name": name },
    element("summary", { class: options.some((each) => each.on) ? "on" : null }, options.filter((each) => each.on).map((each) => each.text).join(", ") || label),
    element("ul", { "aria-label": label }, ...options.map(({ text, count, on, next }) => element("li", {},
      build(action("", element("bdi", {}, text), () => change(next, name)), { "aria-pressed": on },
        [count && element("span", {}, count.toLocaleString(language))])))));

  const menus = [...own, ...answer.fields].map((field) => {
    const counts = new Map((answer.facets[field.name] ?? []).map(({ value, count }) => [`${field.name}:${value}`, count]));
    const chosen = view.field.filter((each) => each.startsWith(`${field.name}:`));
    return (chosen.length || counts.size > 1) && menu(field.name, field.label, [...new Set([...counts.keys(), ...chosen])].map((choice) => {
      const value = choice.slice(field.name.length + 1), on = chosen.includes(choice);
      const text = field.type === "number" ? value.split("..<").map((end) => fieldValue(+end, field, language)).join(" – ") : value;
      return { text, on, count: counts.get(choice), next: { ...view, field: on ? view.field.filter((each) => each !== choice) : [...view.field, choice] } };
    }));
  });
  const orders = answer.fields.filter((field) => field.type !== "keyword" && answer.facets[field.name]?.length !== 0)
    .flatMap((field) => ["", "-"].map((sign) => [sign + field.name, `${field.label}: ${say(sign + field.type)}`]));
  if (orders.length && (answer.total > 1 || view.sort)) {
    menus.push(menu("-", say("order"), [["", say("best")], ...orders].map(([sort, text]) => (
      { text, on: !!sort && sort === view.sort, next: { ...view, sort } }))));
  }
  return menus.some(Boolean) && element("div", { class: "menus", role: "group", "aria-label": say("filters") }, ...menus);
}
