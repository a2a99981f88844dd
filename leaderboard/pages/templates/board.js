// The address holds every choice. Listeners sit on the document, since views are swapped in.
(() => {
  const FIRST_ROWS = 100;
  const POLL_MS = 2000;
  const TIMEOUT_MS = 20000;

  // Gradio turns off scrolling in the Hub's iframe, and that outlasts its own page.
  parent.postMessage({ type: "SET_SCROLLING", enabled: true }, "*");

  const address = () => new URLSearchParams(location.search);

  function setAddress(query) {
    const kept = new URLSearchParams(query);
    for (const [name, value] of address()) if (name.startsWith("__")) kept.set(name, value); // Gradio's theme
    history.replaceState(history.state, "", location.pathname + (String(kept) && `?${kept}`));
  }

  class View extends HTMLElement {
    requests = 0;

    connectedCallback() {
      this.load();
    }

    show(query) {
      setAddress(query);
      return this.load();
    }

    // Only the answer to the latest request is shown.
    async load() {
      const request = ++this.requests;
      this.setAttribute("aria-busy", "true");
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const html = await fetch(`/views/${this.getAttribute("name")}${location.search}`, { signal })
        .then((answer) => (answer.ok ? answer.text() : null))
        .catch(() => null);
      if (request !== this.requests || !this.isConnected) return;
      this.removeAttribute("aria-busy");
      if (!this.firstChild) this.innerHTML = '<form class="irg irg-menus"></form><div class="irg-body"></div>';
      const [menus, body] = this.children;
      if (html === null) {
        body.innerHTML = '<div class="irg"><p class="notice" role="alert">The board did not answer. <button type="button" class="retry">Try again</button></p></div>';
        return;
      }
      const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
      updateMenus(menus, [...fresh.children[0].children]);
      const typing = body.querySelector("[name=find]:focus");
      body.replaceWith(fresh.children[1]);
      this.querySelectorAll(".irg-ranking:has(table)").forEach(restore);
      if (typing) this.querySelector("[name=find]")?.focus();
      if (this.querySelector("[data-poll]")) setTimeout(() => request === this.requests && this.load(), POLL_MS);
    }
  }
  customElements.define("irg-view", View);

  // A menu whose options are unchanged stays in place: the visitor may have it open.
  function updateMenus(form, menus) {
    menus.forEach((menu, place) => {
      const old = form.children[place];
      if (!old) form.append(menu);
      else if (old.textContent !== menu.textContent) old.replaceWith(menu);
    });
    while (form.children.length > menus.length) form.lastElementChild.remove();
  }

  function choose(view, page) {
    const query = new URLSearchParams(new FormData(view.querySelector("form")));
    if (page) query.set("page", page);
    return view.show(query);
  }

  const filters = (ranking) => [...ranking.querySelectorAll(".filters [name]")];

  function restore(ranking) {
    const query = address();
    for (const filter of filters(ranking)) {
      filter.value = query.get(filter.name) ?? "";
      if (filter.selectedIndex < 0) filter.value = "";
    }
    const [column, direction] = (query.get("sort") ?? "").split("-");
    const heading = ranking.querySelectorAll("th")[column];
    if (heading?.cellIndex >= 0) sort(ranking, heading, direction === "ascending");
    if (query.has("all")) ranking.dataset.all = "yes";
    refilter(ranking);
  }

  // The same rule as `results.fits`, which filters the downloads.
  function refilter(ranking) {
    const chosen = filters(ranking).filter((filter) => filter.value.trim());
    const fits = (row) => chosen.every(({ name, value }) => name === "find"
      ? value.toLowerCase().trim().split(/\s+/).every((word) => row.dataset.find.includes(word))
      : row.getAttribute(`data-${name}`) === value);
    const most = ranking.dataset.all ? Infinity : FIRST_ROWS;
    const rows = ranking.querySelectorAll("tbody tr");
    let fitting = 0;
    for (const row of rows) row.hidden = !fits(row) || ++fitting > most;
    ranking.querySelector("output").textContent = `${Math.min(fitting, most)} of ${rows.length} entries shown.`;
    ranking.querySelector(".more").hidden = fitting <= most;

    const query = new URLSearchParams([["table", ranking.dataset.table], ...chosen.map((f) => [f.name, f.value])]);
    if (ranking.closest("irg-view")) for (const link of ranking.querySelectorAll("a[download]")) link.search = query;
    return query;
  }

  function remember(ranking) {
    const query = refilter(ranking);
    const heading = ranking.querySelector("th[aria-sort]");
    if (heading) query.set("sort", `${heading.cellIndex}-${heading.getAttribute("aria-sort")}`);
    if (ranking.dataset.all) query.set("all", "yes");
    if (ranking.closest("irg-view:not([aria-busy])")) setAddress(query);
  }

  function sort(ranking, heading, rising) {
    for (const other of ranking.querySelectorAll("th")) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    const value = (row) => {
      const cell = row.cells[heading.cellIndex];
      return cell.dataset.n ?? cell.textContent.trim();
    };
    const compare = heading.classList.contains("text") ? (a, b) => a.localeCompare(b) : (a, b) => a - b;
    const body = ranking.querySelector("tbody");
    body.append(...[...body.rows].sort((a, b) => compare(value(a), value(b)) * (rising ? 1 : -1)));
  }

  // Going Back to a static page fills its filters in again, and sends no input event.
  addEventListener("pageshow", () => document.querySelectorAll(".irg-ranking:has(table)").forEach(refilter));

  document.addEventListener("input", ({ target }) => {
    if (target.closest(".irg-menus")) return choose(target.closest("irg-view"));
    if (!target.closest(".irg-ranking")) return;
    remember(target.closest(".irg-ranking"));
    if (target.closest("irg-view[aria-busy]")) { // The table that is on its way takes this filter over.
      const query = address();
      query.set(target.name, target.value);
      setAddress(query);
    }
  });

  document.addEventListener("click", async ({ target }) => {
    const view = target.closest("irg-view");
    const ranking = target.closest(".irg-ranking");
    const heading = target.closest("th");
    if (ranking && heading) {
      const before = heading.getAttribute("aria-sort");
      sort(ranking, heading, before ? before === "descending" : heading.hasAttribute("data-rising"));
      remember(ranking);
    } else if (ranking && target.matches(".more")) {
      ranking.dataset.all = "yes";
      remember(ranking);
    } else if (view && target.matches(".retry")) {
      view.load();
    } else if (view && target.matches(".clear")) {
      for (const box of target.closest("fieldset").querySelectorAll(":checked")) box.checked = false;
      choose(view);
    } else if (view && target.dataset.page) {
      await choose(view, target.dataset.page);
      view.querySelector(".irg-page")?.scrollIntoView();
    }
  });
})();
