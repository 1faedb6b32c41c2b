const REFRESH_MS = 3000;
const current = document.querySelector(".items [aria-current]");
current?.scrollIntoView({ block: "nearest" });

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
});

document.querySelector(".filters")?.addEventListener("change", ({ target }) => target.form.submit());

document.addEventListener("submit", ({ target, submitter }) => {
  if (target.closest("dialog") && submitter) submitter.disabled = true;
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const links = [...document.querySelectorAll(".items a")];
  const step = { j: 1, k: -1 }[key];
  const target = step
    ? links[links.indexOf(current) + step]
    : [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
});

async function refresh() {
  try {
    if (document.hidden) return;
    const answer = await fetch(location.href);
    if (!answer.ok) throw new Error();
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (!fresh.isEqualNode(part) && !part.querySelector(":focus-visible")) part.replaceWith(fresh);
    }
  } catch {
    const warning = document.createElement("p");
    warning.className = "strip redacted";
    warning.textContent = "These figures are out of date: the console does not answer, or you were signed out.";
    document.getElementById("warning").replaceChildren(warning);
  } finally {
    setTimeout(refresh, REFRESH_MS);
  }
}

if (document.querySelector("[data-refreshes]")) setTimeout(refresh, REFRESH_MS);
