// Whatever scrolls sideways can take the keyboard's focus, so that the arrow keys can move it.
{
  const wide = ".icl-equation, .icl-table, .pst-scrollable-table-container, .bd-article pre";
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  addEventListener("load", () => document.querySelectorAll(wide).forEach((element) => watcher.observe(element)));
}

// The theme may leave this page's entry out of sight: in the sidebar, or in the drawer that it becomes on a phone.
addEventListener("load", () => {
  const showEntry = () => {
    const sidebar = document.querySelector(".bd-sidebar-primary");
    if (!sidebar) return;
    sidebar.scrollTop = 0;
    const entry = sidebar.querySelector(".current > a")?.getBoundingClientRect();
    if (entry && entry.bottom > innerHeight) sidebar.scrollTop = entry.top - innerHeight / 2;
  };
  showEntry();
  document.querySelector(".primary-toggle")?.addEventListener("click", showEntry);
});

// On a phone, "On this page" is a drawer that would cover the section that was chosen.
addEventListener("click", ({ target }) => target.closest("a")?.closest("dialog.bd-sidebar-secondary")?.close());

// A browser shows a file on disk instead of saving it, and lets a page read one only as a script.
addEventListener("click", (event) => {
  const link = event.target.closest(".icl-page-links a[download]");
  if (!link || location.protocol !== "file:") return;
  event.preventDefault();
  window.saveNotebook = ([name, text]) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
  };
  const src = link.href.replace(/notebooks\/[^/]*$/, "_static/$&.js");
  document.head.append(Object.assign(document.createElement("script"), { src }));
});
