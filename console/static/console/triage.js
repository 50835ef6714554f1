// The keys of the review queue and of a tool's page. Each only follows a link, ticks a box or focuses a field.
// People type on while a page loads. Their letters must all reach the reason, and must not be taken for these keys.
{
  const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";
  // Nobody reads a page and answers it in fewer milliseconds, so an earlier letter belongs to a word already begun.
  const REACTION_TIME = 500;
  // Stands in for the reason until its page arrives. A real field, so that accents, pasting and deleting work.
  const typedAhead = Object.assign(document.createElement("textarea"), { className: "sr-only", ariaLabel: "Reason" });
  let form, choices, readAt, isLeaving, request;

  const startReason = () => form?.elements.reason.focus();

  const arrive = () => {
    form = document.querySelector("form[data-decision]");
    choices = [...(form?.elements.action ?? [])];
    readAt = form ? performance.now() + REACTION_TIME : 0;
    isLeaving = false;
    // The reason comes next. Arrow keys also send a click, with no `detail`, and must stay among the choices.
    for (const choice of choices) choice.addEventListener("click", ({ detail }) => detail && startReason());
    const reason = form?.elements.reason;
    // Without a choice, `j` alone was meant to skip.
    if (reason?.autofocus || (reason && /[^j]/.test(typedAhead.value))) {
      reason.value = typedAhead.value + reason.value;
      startReason();
    }
  };

  const stay = () => {
    request?.abort();
    typedAhead.remove();
    isLeaving = false;
  };

  // Links to a tool are boosted, since a browser drops the keys that fall between two documents.
  document.addEventListener("htmx:beforeRequest", ({ detail: { boosted, elt: link, xhr } }) => {
    if (!boosted) return;
    stay();
    [request, isLeaving, typedAhead.value] = [xhr, true, ""];
    document.getElementById("main").prepend(typedAhead);
    typedAhead.focus({ preventScroll: true });
    const finish = () => {
      if (typedAhead.isConnected) return loadWithoutChoice(new URL(link.href));
      scrollTo(0, 0);
      announce(document.title);
      arrive();
    };
    for (const outcome of ["load", "error"]) xhr.addEventListener(outcome, finish);
  });

  // Shows what went wrong. If the page does come this time, what is left of a reason cannot be saved unseen.
  const loadWithoutChoice = (address) => {
    address.searchParams.delete("action");
    location.assign(address);
  };

  // A page stays, and hears keys, until the next one arrives. Escape stops that.
  addEventListener("pageshow", ({ persisted }) => persisted && stay());
  const ignoreWhileLeaving = (event) => {
    if (!isLeaving) return;
    if (event.key === "Escape") stay();
    else event.stopPropagation();
  };
  addEventListener("keydown", ignoreWhileLeaving, { capture: true });

  const move = (rows, current, step) => {
    const next = current ? rows[rows.indexOf(current) + step] : rows[0];
    const turn = document.querySelector(step > 0 ? "a[rel=next]" : "a[rel=prev]");
    if (next) next.querySelector("a").focus();
    else turn?.click();
  };

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.isComposing) return;
    if (key === "Enter" && (event.ctrlKey || event.metaKey) && form?.contains(target)) return form.requestSubmit();
    if (target.closest(TYPING)) return key === "Escape" && target.blur();
    if (event.ctrlKey || event.metaKey || event.altKey || !/^\p{L}$/u.test(key)) return;
    if (!"ju".includes(key) && event.timeStamp < readAt) return startReason();

    const rows = [...document.querySelectorAll("[data-item]")];
    const row = target.closest("[data-item]");
    const choice = choices.find(({ value }) => value[0] === key);
    const control = (rows.length ? row : document)?.querySelector(`[data-key=${key}]`);
    if (rows.length && "jk".includes(key)) move(rows, row, key === "j" ? 1 : -1);
    else if (choice) {
      choice.click();
      startReason();
    } else if (control?.matches("a, [type=checkbox]")) control.click();
    else if (control) control.focus();
    else return "jk".includes(key) || startReason();
    event.preventDefault();
  });

  arrive();
}
