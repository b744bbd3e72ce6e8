// @ts-check
/** Keeps the reader's place in each history entry, since a page is drawn too late for the browser to do so. */

/** @typedef {{scroll: number, link: string | null, offset: number}} Place */

/** Notes the link that is followed, and where it was on the screen. @param {HTMLElement} content */
export function rememberPlaces(content) {
  history.scrollRestoration = "manual";
  document.addEventListener("click", ({ target }) => {
    const link = target instanceof Element && target.closest("a[href]");
    if (!link) return;
    /** @type {Place} */
    const place = {
      scroll: scrollY,
      link: content.contains(link) ? link.getAttribute("href") : null,
      offset: link.getBoundingClientRect().top,
    };
    history.replaceState(place, "");
  });
}

/** The place at which this history entry was left, if it was. @returns {Place | null} */
export const leftAt = () => history.state;

/** Goes by the link, as rows may have moved. @param {HTMLElement} content @param {Place} place */
export function returnTo(content, { scroll, link, offset }) {
  const followed = [...content.querySelectorAll("a")].find((each) => link && each.getAttribute("href") === link);
  for (let fold = followed?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  followed?.focus();
  scrollTo(0, followed ? scrollY + followed.getBoundingClientRect().top - offset : scroll);
}
