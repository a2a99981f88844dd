// Sorting and filtering the ranking. Listeners sit on the document, since the app swaps tables in.
(() => {
  const FIRST_ROWS = 100;

  function refilter(ranking) {
    const wanted = [...ranking.querySelectorAll(".filters select")].filter((select) => select.value);
    const word = ranking.querySelector(".filters input").value.trim().toLowerCase();
    const most = ranking.dataset.all ? Infinity : FIRST_ROWS;
    const rows = ranking.querySelectorAll("tbody tr");
    let fitting = 0;
    for (const row of rows) {
      const fits = wanted.every((select) => row.getAttribute(`data-${select.name}`) === select.value)
        && row.textContent.toLowerCase().includes(word);
      row.hidden = !fits || ++fitting > most;
    }
    ranking.querySelector("output").textContent = `${Math.min(fitting, most)} of ${rows.length} entries shown.`;
    ranking.querySelector(".more").hidden = fitting <= most;
  }

  function sort(ranking, heading) {
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : heading.hasAttribute("data-rising");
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

  document.addEventListener("input", ({ target }) => {
    const ranking = target.closest(".irg-ranking");
    if (ranking) refilter(ranking);
  });

  document.addEventListener("click", ({ target }) => {
    const ranking = target.closest(".irg-ranking");
    if (!ranking || !target.closest("th, .more")) return;
    if (target.closest("th")) sort(ranking, target.closest("th"));
    else ranking.dataset.all = "yes";
    refilter(ranking);
  });
})();
