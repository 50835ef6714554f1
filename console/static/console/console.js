const announce = (text) => (document.getElementById("announcer").textContent = text);
const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.target.closest("textarea, select, input:not([type=radio], [type=checkbox])")) {
    event.preventDefault();
    search.focus();
  }
  if (event.key === "Escape") {
    for (const menu of openMenus()) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  }
});

document.addEventListener("click", async (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const code = button.parentElement.querySelector("code");
  getSelection().selectAllChildren(code);
  await navigator.clipboard.writeText(code.textContent);
  button.textContent = "Copied";
  announce("Copied");
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The server acts once on each copy of a form. One that Back brings out of the browser's memory counts as a new copy.
addEventListener("pageshow", ({ persisted, timeStamp }) => {
  if (!persisted) return;
  for (const form of document.querySelectorAll("form[method=post]")) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "shown_at", value: timeStamp }));
  }
});

// A preview leaves once a field that it rests on changes. The form names those fields.
for (const moment of ["input", "change"]) {
  document.addEventListener(moment, ({ target }) => {
    if (!target.form?.dataset.previewed?.split(" ").includes(target.name)) return;
    for (const part of document.querySelectorAll("[data-preview]")) part.hidden = part.dataset.preview !== "outdated";
  });
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}

const countTicked = () => {
  const label = document.querySelector("[data-ticked]");
  if (!label) return;
  const count = document.querySelectorAll("[form=bulk]:checked").length;
  label.textContent = count ? `(${count})` : "";
  label.parentElement.disabled = !count;
};
for (const moment of ["pageshow", "change", "htmx:afterSettle"]) addEventListener(moment, countTicked);

// Safari lets no key reach a box that scrolls, unless it holds a link or is made a stop of its own.
const reachScrollingBoxes = () => {
  for (const box of document.querySelectorAll(".scroll:not([tabindex], :has(a, button, summary))")) box.tabIndex = 0;
};
for (const moment of ["pageshow", "htmx:afterSettle"]) addEventListener(moment, reachScrollingBoxes);

// A result that could not be fetched must not pass for the present one. A request that a later one replaced is no failure.
for (const outcome of ["htmx:sendError", "htmx:responseError", "htmx:afterSwap"]) {
  document.addEventListener(outcome, ({ detail }) => {
    if (detail.requestConfig.elt.matches("[hx-trigger^=every]")) return;
    for (const notice of document.querySelectorAll("[data-shown-on-failure]")) notice.hidden = outcome === "htmx:afterSwap";
  });
}

// A page that answers a form is reloaded by asking for it afresh, not by making another token. The attribute may name the address.
const shownOnce = document.querySelector("[data-shown-once]");
if (shownOnce) history.replaceState(null, "", shownOnce.dataset.shownOnce || location.href);

// Empty filters stay out of the address.
document.addEventListener("htmx:configRequest", ({ detail: { parameters } }) => {
  for (const name of Object.keys(parameters)) if (parameters[name] === "") delete parameters[name];
});

document.addEventListener("htmx:afterSettle", (event) => {
  const count = event.target.querySelector("[data-announce]");
  if (count) announce(count.textContent);
});
