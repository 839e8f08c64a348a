// The fleet: what needs work comes first, by area, and then all the rest.

import { api, download, part, showSimulated } from "./api.js";
import { button, choices, el, failure, link, paged, refresh, show } from "./dom.js";
import { answer, isRaised, sideBySide, statusBadge, toneOf, trendMark } from "./faults.js";
import { field, form } from "./forms.js";
import { age, counted, day, level } from "./words.js";

const PAGE = 50;
const NO_AREA = "No area";
const FILTERS = {
  All: () => true,
  Alarm: ({ status }) => status === "alarm",
  Warning: ({ status }) => status === "warning",
  "Not acknowledged": (asset) => isRaised(asset) && !asset.acknowledged,
  Overdue: ({ overdue }) => overdue,
};
// They outlast a visit to a machine.
const chosen = { search: "", area: "", filter: "All", offset: 0 };

const areaOf = ({ area }) => area ?? NO_AREA;

export async function fleetView() {
  const { assets, unmeasured, waiting, problems, undelivered } = await api("fleet");
  const notices = [
    problems.map((problem) => el("p.banner.bad", problem)),
    undelivered.length > 0 && el("details.banner.bad", el("summary", `Not delivered: ${counted(undelivered.length, "message")}`), undelivered.map((each) => el("p", each))),
    waiting > 0 && el("div.banner.row.spread", `Still being judged: ${counted(waiting, "reading")}.`, button("Look again", refresh)),
  ];
  if (!assets.length && !unmeasured.length) return [notices, welcome()];
  const [work, list, trouble] = [assets.filter(isRaised).length, el("div"), el("div.problems")];
  const areas = [...new Set(assets.map(areaOf))].sort();
  if (!areas.includes(chosen.area)) chosen.area = "";
  const choose = (more) => show(list, machines(assets, Object.assign(chosen, more)));
  const workList = () => download("work-list", "work-list.xlsx").catch((error) => show(trouble, failure(error)));
  choose({});
  return [
    el("div.row.spread",
      el("h1", assets.length ? `${work || "None"} of ${counted(assets.length, "machine")} ${work > 1 ? "need" : "needs"} work` : "No machine has been measured yet"),
      el("div.row", button("Export the work list", workList), link("#month", "Month's report"), link("#plant", "Add a machine")),
    ),
    trouble,
    notices,
    assets.length > 0 ? [
      el("div.pairs",
        field("search", chosen.search, { label: "Search", type: "search", placeholder: "Machine, area or fault", oninput: ({ target }) => choose({ search: target.value, offset: 0 }) }),
        field("area", chosen.area, { options: [["", "All areas"], ...areas.map((area) => [area, area])], onchange: ({ target }) => choose({ area: target.value, offset: 0 }) }),
      ),
      choices(Object.entries(FILTERS).map(([name, fits]) => `${name} ${assets.filter(fits).length}`), Object.keys(FILTERS).indexOf(chosen.filter),
        (place) => choose({ filter: Object.keys(FILTERS)[place], offset: 0 })),
      list,
    ] : el("div", link("#route", "Add the first route", "primary")),
    unmeasured.length > 0 && el("details.card", { open: !assets.length }, el("summary", `Never measured: ${counted(unmeasured.length, "machine")}`), el("p", unmeasured.join(", "))),
  ];
}

function welcome() {
  return el("div.empty",
    el("h1", "There is no machine yet"),
    el("p", "Describe a machine, then drop its recordings. You need no model and no labels."),
    el("div.row.centred",
      link("#plant", "Add the first machine", "primary"),
      link("#route", "Add a route"),
      form([], "Look at a simulated plant", async () => {
        await api("simulated-plant", {});
        showSimulated(true);
      }),
    ),
  );
}

function machines(assets, { search, area, filter, offset }) {
  const words = search.toLowerCase().split(/\s+/);
  const text = (asset) => [asset.asset, asset.area, ...asset.faults.map(({ title }) => title)].join(" ").toLowerCase();
  const fitting = assets.filter((asset) => FILTERS[filter](asset) && (!area || areaOf(asset) === area) && words.every((word) => text(asset).includes(word)));
  if (!fitting.length) return el("p.empty", "No machine fits this search.");
  // An area's sound machines must not push another area's alarm to a later page.
  const heading = (asset) => `${areaOf(asset)}: ${isRaised(asset) ? "needs work" : "no work needed"}`;
  const groups = new Map();
  for (const asset of fitting) groups.set(heading(asset), [...(groups.get(heading(asset)) ?? []), asset]);
  const ordered = [...groups.values()].flat();
  const load = (from, size) => ({
    total: ordered.length,
    content: ordered.slice(from, from + size).map((asset, at, page) =>
      [(at === 0 || heading(page[at - 1]) !== heading(asset)) && el("h2.area", heading(asset)), line(asset)]),
  });
  return paged(load, PAGE, offset, (now) => (chosen.offset = now));
}

function line(asset) {
  const { title, label, action } = answer(asset);
  const others = sideBySide(asset.faults).length - 1;
  const more = others > 0 && el("span.note", ` and ${others} more`);
  return el(`a.machine.${toneOf(asset.status)}`, { href: `#asset/${part(asset.asset)}` },
    el("div", el("h2", asset.asset), el("div.row",
      statusBadge(asset.status, asset.headline),
      asset.acknowledged && el("span.tag", "acknowledged"),
      asset.awaits_check && el("span.tag", "repair to check"),
    )),
    el("div",
      el("p", el("strong", title), more),
      label && el("p.priority", label),
      asset.faults.length > 0 && el("p.note", action),
      asset.forecast && el("p.note", `At this pace, the alarm limit is reached about ${day(asset.forecast.time)}. It may be as soon as ${day(asset.forecast.earliest)}.`),
    ),
    el("div.figures",
      asset.velocity_mm_s && el("p", el("strong", `${level(asset.velocity_mm_s)} mm/s`), el("span.note", ` zone ${asset.zone}`)),
      trendMark(asset),
      el("p.note", asset.overdue && el("span.tag.overdue", "overdue"), ` ${age(asset.time)}`),
    ),
  );
}
