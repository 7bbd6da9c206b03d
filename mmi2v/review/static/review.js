// Saving, undo, keys and retraining. The server draws every page, so each change ends in a load.
import './player.js';
import './timeline.js';
import { pickedKeys } from './picking.js';

const POLL_MS = 250;
const IDLE_POLLS = 6;
const NOTICE_MS = 4000;
const { root, results, labels } = document.body.dataset;
const undoButton = document.querySelector('#undo');
const notice = document.querySelector('#notice');
const progress = document.querySelector('#progress');

// Until the next page is here, a key would label a video that the person hasn't seen.
let isBusy = false;
let isDirty = false;
let hasAskedToRetrain = false;
let isRetraining = false;
let noticeTimer;

function recall(name, otherwise) {
  return JSON.parse(sessionStorage.getItem(root + name)) ?? otherwise;
}

function remember(name, value) {
  sessionStorage.setItem(root + name, JSON.stringify(value));
}

function tell(message, hasFailed = false) {
  clearTimeout(noticeTimer);
  notice.textContent = message;
  notice.classList.toggle('failed', hasFailed);
  if (!hasFailed) noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MS);
}

function go(address, message = '') {
  isBusy = true;
  remember('notice', message);
  if (address === location.href) location.reload();
  else location.assign(address);
}

/** The server's answer, which comes once the change is on disk, or nothing if it failed. */
async function post(address, fields = {}) {
  if (isBusy) return null;
  isBusy = true;
  let answer;
  try {
    const response = await fetch(address, { method: 'POST', body: new URLSearchParams(fields) });
    answer = await response.json();
  } catch {
    answer = { error: 'The page has stopped. Run mmi2v review again, and open its new link.' };
  }
  isBusy = false;
  if (!answer.error) return answer;
  tell(address.endsWith('retrain') ? answer.error : `Not saved. ${answer.error}`, true);
  return null;
}

/** What a label form sends. A typed class counts if no button gives one. */
function labelFields(fields, button) {
  const { typed, ...rest } = fields;
  rest.keys = [rest.keys, ...pickedKeys()].join(' ').trim();
  if (!button?.name) rest.label = typed.trim() || rest.old_label;
  return rest.keys && (button?.name || rest.label) ? rest : null;
}

document.addEventListener('submit', async (event) => {
  const form = event.target;
  if (form.id === 'filters') return;
  event.preventDefault();
  const entered = Object.fromEntries(new FormData(form, event.submitter));
  const fields = form.id === 'label' ? labelFields(entered, event.submitter) : entered;
  const answer = fields && (await post(form.getAttribute('action'), fields));
  if (!answer) return;
  if ('edit' in answer) remember('edits', [...recall('edits', []), [answer.edit, location.href]]);
  go(form.dataset.next ?? location.href, answer.message);
});

undoButton.addEventListener('click', async () => {
  const edits = recall('edits', []);
  const [edit, address] = edits.pop();
  const answer = await post(`${root}undo`, { edit });
  if (!answer) return;
  remember('edits', edits);
  go(address, answer.message);
});

document.querySelector('#retrain').addEventListener('click', async () => {
  if (!(await post(`${root}retrain`))) return;
  hasAskedToRetrain = isRetraining = true;
  progress.textContent = 'Retraining';
});

document.addEventListener('keydown', (event) => {
  if (event.target.matches('input:not([type=checkbox], [type=range]), select')) {
    if (event.key === 'Escape') event.target.blur();
    return;
  }
  const hasCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const isUndo = hasCommand && event.key === 'z';
  const isNative = event.target.matches('input') && /^(Arrow| $)/.test(event.key);
  if ((hasCommand && !isUndo) || (event.altKey && event.key.length > 1) || isNative) return;
  const key = isUndo ? 'u' : event.key;
  const control = [...document.querySelectorAll('[data-key]')].find((it) => it.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (isBusy || event.repeat) return;
  if (control.matches('input')) control.focus();
  else control.click();
});

document.addEventListener('input', (event) => {
  if (event.target.matches('input:not([type=checkbox], [type=range])')) isDirty = true;
});
document.querySelector('#filters')?.addEventListener('change', (event) => {
  if (event.target.matches('select')) event.target.form.submit();
});

/** Follow retraining, other tabs and other runs, but never lose what a person has begun. */
async function follow() {
  const state = await (await fetch(`${root}state`)).json();
  isRetraining = state.is_busy;
  progress.textContent = state.is_busy ? `Retraining. ${state.message}` : state.error;
  progress.classList.toggle('failed', !state.is_busy);
  if (isBusy || isDirty || pickedKeys().length) return;
  if (state.results !== results) {
    go(hasAskedToRetrain ? `${root}browse?among=changed` : location.href, 'The results are new');
  } else if (state.labels !== labels) {
    go(location.href);
  }
}

async function keepFollowing() {
  for (let turn = 0; ; turn += 1) {
    if (!document.hidden && (isRetraining || turn % IDLE_POLLS === 0)) {
      await follow().catch(() => {
        progress.textContent = 'The page has stopped. Your labels are saved.';
        progress.classList.add('failed');
      });
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

addEventListener('pageshow', (event) => event.persisted && location.reload());
undoButton.disabled = !recall('edits', []).length;
tell(recall('notice', ''));
remember('notice', '');
keepFollowing();
