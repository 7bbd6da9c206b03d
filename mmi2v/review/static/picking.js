// Cards: choosing several, and playing the one under the pointer.
const HOVER_MS = 300;
const boxes = [...document.querySelectorAll('.card .pick')];
let lastClicked = -1;

export function pickedKeys() {
  const values = [...document.querySelectorAll('.pick:checked')].map((box) => box.value);
  return [...new Set(values.flatMap((value) => value.split(' ')))];
}

function showCount() {
  const line = document.querySelector('#picked');
  const count = pickedKeys().length;
  if (line) line.textContent = count ? `${line.dataset.text} ${count.toLocaleString('en')}` : '';
}

document.addEventListener('click', ({ target, shiftKey }) => {
  const choice = target.closest('[data-pick]')?.dataset.pick;
  for (const box of choice ? document.querySelectorAll('.pick') : []) {
    box.checked = choice === 'shown' && boxes.includes(box);
  }
  const clicked = boxes.indexOf(target);
  if (clicked >= 0 && shiftKey && lastClicked >= 0) {
    const between = boxes.slice(Math.min(clicked, lastClicked), Math.max(clicked, lastClicked) + 1);
    for (const box of between) box.checked = target.checked;
  }
  if (clicked >= 0) lastClicked = clicked;
  showCount();
});

for (const picture of document.querySelectorAll('.card img[data-film]')) {
  const link = picture.parentElement;
  let timer;
  link.addEventListener('pointerenter', () => {
    const settings = { src: `${picture.dataset.film}?piece=0`, muted: true, autoplay: true, loop: true };
    timer = setTimeout(() => link.append(Object.assign(document.createElement('video'), settings)), HOVER_MS);
  });
  link.addEventListener('pointerleave', () => {
    clearTimeout(timer);
    link.querySelector('video')?.remove();
  });
}
