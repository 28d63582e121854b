// Pan, zoom and click over an SVG that the server made, with all of its text escaped.
const [READABLE, CLOSE] = [0.42, 0.75];

export default function ({ data, parentElement, setTriggerValue }) {
  const canvas = parentElement.querySelector(".canvas");
  if (canvas.source !== data.svg) {
    canvas.innerHTML = canvas.source = data.svg;
    canvas.view = null;
  }
  const svg = canvas.querySelector("svg");
  const [width, height] = [svg.width.baseVal.value, svg.height.baseVal.value];
  svg.querySelectorAll("title").forEach((title) => title.remove());
  for (const step of svg.querySelectorAll(".step")) {
    step.setAttribute("tabindex", 0);
    step.setAttribute("role", "button");
    step.setAttribute("aria-label", `Open step ${data.titles[step.id]}`);
    step.appendChild(document.createElementNS(svg.namespaceURI, "title")).textContent = data.titles[step.id];
    step.onkeydown = (event) => event.key === "Enter" && open(step);
  }

  const place = (view) => {
    canvas.view = view;
    canvas.parentNode.classList.toggle("small", view.scale < READABLE);
    svg.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  };
  const fit = () => {
    // The server measured the text in its own fonts, which are not the browser's.
    for (const text of svg.querySelectorAll(".step text")) {
      const shape = text.parentNode.querySelector("path, polygon").getBBox();
      text.setAttribute("x", shape.x + shape.width / 2);
      text.setAttribute("text-anchor", "middle");
    }
    const across = Math.min(1, (canvas.clientWidth - 16) / width);
    // Never taller than the window, and with room to zoom into if it is too small to read.
    const tallest = Math.min(data.tallest, Math.max(300, innerHeight - 130));
    canvas.style.height = `${Math.min(tallest, Math.max(across < READABLE ? 400 : 200, height * across + 24))}px`;
    const scale = Math.min(across, (canvas.clientHeight - 12) / height);
    place({ scale, x: (canvas.clientWidth - width * scale) / 2, y: (canvas.clientHeight - height * scale) / 2 + 4 });
  };
  const zoom = (factor, atX = canvas.clientWidth / 2, atY = canvas.clientHeight / 2) => {
    const { scale, x, y } = canvas.view;
    const by = Math.min(4, Math.max(0.01, scale * factor)) / scale;
    place({ scale: scale * by, x: atX - (atX - x) * by, y: atY - (atY - y) * by, moved: true });
  };
  // Brings the part of the graph that is nearest to a point into the middle, large enough to read.
  const approach = (atX, atY) => {
    const { scale, x, y } = canvas.view;
    const centred = (at, size, room) =>
      size * CLOSE < room ? (room - size * CLOSE) / 2 : Math.min(0, Math.max(room - size * CLOSE, room / 2 - at * CLOSE));
    const [left, top] = [(atX - x) / scale, (atY - y) / scale];
    place({ scale: CLOSE, x: centred(left, width, canvas.clientWidth), y: centred(top, height, canvas.clientHeight), moved: true });
  };

  const screen = () => {
    canvas.view.moved = false;
    return document.fullscreenElement ? document.exitFullscreen() : canvas.parentNode.requestFullscreen();
  };
  const open = (step) => {
    if (document.fullscreenElement) document.exitFullscreen();
    setTriggerValue("step", step.id);
  };

  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = { fit, screen }[button.dataset.zoom] ?? (() => zoom(Number(button.dataset.zoom)));
  }
  // A plain wheel keeps scrolling the page. A pinch arrives as a wheel with Ctrl held.
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const box = canvas.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 300), event.clientX - box.left, event.clientY - box.top);
  };
  canvas.onpointerdown = (down) => {
    const from = canvas.view;
    let dragged = false;
    canvas.setPointerCapture(down.pointerId);
    const step = down.target.closest(".step");
    canvas.onpointermove = (move) => {
      const [dx, dy] = [move.clientX - down.clientX, move.clientY - down.clientY];
      dragged ||= Math.hypot(dx, dy) > 4;
      if (dragged) place({ scale: from.scale, x: from.x + dx, y: from.y + dy, moved: true });
    };
    canvas.onpointerup = canvas.onpointercancel = (up) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      if (dragged || up.type !== "pointerup") return;
      const box = canvas.getBoundingClientRect();
      if (from.scale < READABLE) approach(up.clientX - box.left, up.clientY - box.top);
      else if (step) open(step);
    };
  };

  const watcher = new ResizeObserver(() => canvas.view?.moved || requestAnimationFrame(fit));
  watcher.observe(canvas);
  if (!canvas.view) fit();
  return () => watcher.disconnect();
}
