// Loaded before the page is drawn, so that a remembered theme never flashes the other one.
const rememberedTheme = localStorage.getItem("theme");
if (rememberedTheme) document.documentElement.dataset.theme = rememberedTheme;

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-toggle-theme]")) return;
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (document.documentElement.dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = next;
  if (next === systemTheme) localStorage.removeItem("theme");
  else localStorage.setItem("theme", next);
});
