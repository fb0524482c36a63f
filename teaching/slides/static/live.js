// Runs in the frame of a live figure, and arranges it for a slide. Its words go to the notes.

const figure = document.querySelector(".interactive-figure");
const style = document.createElement("style");
style.textContent = `
  :host { max-width: none; line-height: 1.25; }
  .figure { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0 14px;
            padding: 2px 4px; border: 0; }
  .figure > p, header b { display: none; }
  .figure > div { display: contents; }
  .panels, .legend, .controls { grid-column: 1 / -1; }
  .panels { margin-top: 0; }
  .panels.pinned { position: static; }
  .controls, .buttons, dl, header { margin-top: 6px; }
  .buttons { grid-column: 1 / -1; }
  dl { grid-column: 1; padding-block: 0.3em; }
  header { order: 1; grid-column: 2; }
  :host(.beside) {
    .figure { grid-template: auto 1fr auto auto / minmax(0, 1fr) 190px; }
    .panels { grid-area: 1 / 1 / 3; }
    .legend { grid-area: 3 / 1; }
    .controls { grid-area: 1 / 2; gap: 2px; margin: 0; }
    .buttons { grid-area: 2 / 2 / 4; align-content: start; gap: 4px; }
    dl { grid-area: 4 / 1; }
  }
  @media print { button, .buttons { display: revert; visibility: hidden; } }`;
figure.shadowRoot.append(style);

/** Take the layout that the slide asks for, and return the height that it needs. */
window.layOut = () => {
  figure.classList.toggle("beside", frameElement.dataset.layout === "beside");
  return figure.offsetHeight;
};
window.layOut();
document.documentElement.style.overflow = "hidden";

// A clicker must still turn the slide when the figure has the focus.
const turn = (event) => {
  const move = { PageDown: "next", PageUp: "prev" }[event.key];
  if (!move) return;
  event.preventDefault();
  parent.focus();
  parent.Reveal[move]();
};
window.addEventListener("keydown", turn, true);
