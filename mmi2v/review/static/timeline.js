// A recording's timelines: scrubbing, choosing a stretch, and dragging its ends.
import { player } from './player.js';

const holders = [...document.querySelectorAll('.track-holder')];
const fields = document.querySelector('#label')?.elements;

function boundsOf(holder) {
  const { start, end } = holder.querySelector('svg').dataset;
  return [Number(start), Number(end)];
}

function timeAt(holder, event) {
  const [start, end] = boundsOf(holder);
  const { left, width } = holder.getBoundingClientRect();
  return start + (end - start) * Math.max(0, Math.min((event.clientX - left) / width, 1));
}

function place(marker, seconds) {
  const [start, end] = boundsOf(marker.parentElement);
  marker.hidden = !(seconds >= start - 0.001 && seconds <= end + 0.001);
  marker.style.left = `${(100 * (seconds - start)) / (end - start)}%`;
}

function setEnd(name, seconds) {
  fields[name].value = seconds.toFixed(2);
  fields[name].dispatchEvent(new Event('input', { bubbles: true }));
}

/** Calls `move` with the time under the pointer during a drag, and `drop` at its end. */
function onDrag(element, holder, move, drop) {
  element.addEventListener('pointerdown', (event) => {
    event.stopPropagation();
    element.setPointerCapture(event.pointerId);
    move(timeAt(holder, event));
  });
  element.addEventListener('pointermove', (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(timeAt(holder, event));
  });
  element.addEventListener('pointerup', (event) => {
    if (element.hasPointerCapture(event.pointerId)) drop(timeAt(holder, event));
  });
}

/** Inside the chosen stretch this only seeks, so that ends which have been moved stay. */
function choose(seconds) {
  const address = new URL(location);
  address.searchParams.set('at', seconds.toFixed(3));
  const [first, last] = boundsOf(holders.at(-1));
  const start = Math.max(first, Number(fields.old_start.value));
  const end = Math.min(last, Number(fields.old_end.value));
  if (seconds < start || seconds >= end) return location.replace(address);
  history.replaceState(null, '', address);
  return player?.seek(seconds);
}

for (const holder of holders) {
  const playhead = holder.querySelector('.playhead');
  player?.addEventListener('time', () => place(playhead, player.time));
  place(playhead, player?.time);
  onDrag(holder, holder, (seconds) => player?.scrub(seconds), choose);
}

for (const name of holders.length ? ['start', 'end'] : []) {
  const holder = holders.at(-1);
  const handle = Object.assign(document.createElement('i'), { className: `handle ${name}` });
  holder.append(handle);
  place(handle, Number(fields[name].value));
  fields[name].addEventListener('input', () => place(handle, Number(fields[name].value)));
  const move = (seconds) => {
    setEnd(name, seconds);
    player?.scrub(seconds);
  };
  onDrag(handle, holder, move, (seconds) => player?.seek(seconds));
  const button = document.querySelector(`button[data-end=${name}]`);
  button.addEventListener('click', () => player && setEnd(name, player.time));
}
