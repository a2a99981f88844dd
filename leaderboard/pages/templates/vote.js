// The Vote page: says when a click is not counted, and enlarges pictures.
// Choosing again is always safe, since a click names its pair and the server stores one vote for it.
(() => {
  const LEAST_LOOK_MS = 500;
  const PATIENCE_MS = 4000;
  const NOT_COUNTED = "Your last click was not counted";
  const UNCONFIRMED = "The board has not answered, so your last click is not counted yet. Choose again.";

  const notice = () => document.querySelector("#irg-uncounted");
  const say = (text) => { notice().textContent = text; };
  let pairShown = 0;
  let sent = -Infinity;
  let timer;

  // The pair of the click that awaits an answer. It outlasts the reload that Gradio makes on reconnecting.
  function awaitAnswer(pair) {
    try { sessionStorage.irgAwaited = pair; } catch {} // refused in some private windows
  }
  let awaitedBeforeLoad = "";
  try { awaitedBeforeLoad = sessionStorage.irgAwaited; } catch {}

  function answered({ remark, lastVoted }) {
    clearTimeout(timer);
    if (remark) say(remark);
    else if (awaitedBeforeLoad && awaitedBeforeLoad !== lastVoted) say(`${NOT_COUNTED}: the connection was lost.`);
    else if (notice().textContent === UNCONFIRMED) say("");
    awaitAnswer(awaitedBeforeLoad = "");
  }

  // Gradio may keep the element and patch its attributes, one after another.
  customElements.define("irg-answer", class extends HTMLElement {
    static observedAttributes = ["data-id"];

    attributeChangedCallback() {
      queueMicrotask(() => this.isConnected && answered(this.dataset));
    }
  });

  document.addEventListener("irg-vote-failed", () => {
    sent = -Infinity;
    say(UNCONFIRMED);
  });

  document.addEventListener("load", ({ target }) => {
    if (target.closest?.(".irg-vote")) pairShown = performance.now();
  }, true);

  // A double click must not answer the next pair unseen. Only the browser knows what was on show.
  document.addEventListener("click", (event) => {
    if (!event.target.closest(".irg-choices button")) return;
    const now = event.timeStamp;
    const reason = now - sent < LEAST_LOOK_MS ? "it was the second of a double click."
      : now - pairShown < LEAST_LOOK_MS ? "the pair had only just appeared. Look, and choose again." : "";
    say(reason && `${NOT_COUNTED}: ${reason}`);
    if (reason) return event.stopPropagation();
    sent = now;
    awaitAnswer(document.querySelector(".irg-vote")?.dataset.pair ?? "");
    clearTimeout(timer);
    timer = setTimeout(say, PATIENCE_MS, UNCONFIRMED);
  }, true);

  function enlarge(label) {
    const dialog = document.querySelector("#irg-enlarged");
    const { src } = document.querySelector(`.irg-vote img[alt="${label}"]`);
    Object.assign(dialog.querySelector("img"), { src, alt: label });
    for (const tab of dialog.querySelectorAll("[data-enlarge]")) tab.setAttribute("aria-pressed", tab.dataset.enlarge === label);
    if (!dialog.open) dialog.showModal();
  }

  document.addEventListener("click", ({ target }) => {
    const label = target.closest("[data-enlarge]")?.dataset.enlarge;
    if (label) enlarge(label);
    else if (target.matches("#irg-uncounted")) say("");
  });
})();
