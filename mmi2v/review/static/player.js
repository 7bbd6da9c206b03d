// Plays a video of any length from the short pieces that the server makes as they are asked for.
// A still covers the film while a piece is on its way, and while a person scrubs.

class Player extends EventTarget {
  constructor(element) {
    super();
    this.addresses = element.dataset;
    this.start = Number(element.dataset.start);
    this.pieces = Number(element.dataset.pieces);
    this.pieceSeconds = Number(element.dataset.seconds) / this.pieces;
    this.video = element.querySelector('video');
    this.still = element.querySelector('img');
    this.button = element.querySelector('#play');
    this.slider = element.querySelector('#scrub');
    this.clock = element.querySelector('#clock');
    this.isPlaying = true;
    this.isScrubbing = false;
    this.piece = -1;
    this.listen();
    this.seek(Number(element.dataset.at));
  }

  listen() {
    const { video, slider } = this;
    video.addEventListener('timeupdate', () => {
      if (!this.isScrubbing && video.readyState >= video.HAVE_CURRENT_DATA) {
        this.showTime(this.startOf(this.piece) + video.currentTime);
      }
    });
    for (const name of ['loadeddata', 'seeked']) {
      video.addEventListener(name, () => (this.still.hidden = !this.isScrubbing));
    }
    video.addEventListener('loadeddata', () => this.fetchAhead());
    video.addEventListener('ended', () => this.seek(this.startOf((this.piece + 1) % this.pieces)));
    video.addEventListener('error', () => (this.clock.textContent = 'It could not be played'));
    this.still.addEventListener('load', () => this.isScrubbing && this.loadStill());
    this.button.addEventListener('click', () => this.setPlaying(!this.isPlaying));
    slider.addEventListener('input', () => this.scrub(slider.valueAsNumber));
    slider.addEventListener('change', () => this.seek(slider.valueAsNumber));
  }

  startOf(piece) {
    return this.start + piece * this.pieceSeconds;
  }

  pieceAt(seconds) {
    const piece = Math.floor((seconds - this.start) / this.pieceSeconds + 1e-6);
    return Math.max(0, Math.min(piece, this.pieces - 1));
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.button.textContent = isPlaying ? 'Pause' : 'Play';
    if (isPlaying) this.video.play().catch(() => {}); // a seek or a new piece interrupts it
    else this.video.pause();
  }

  seek(seconds) {
    this.isScrubbing = false;
    if (this.pieceAt(seconds) !== this.piece) {
      this.piece = this.pieceAt(seconds);
      this.video.src = `${this.addresses.film}?piece=${this.piece}`;
    }
    this.video.currentTime = seconds - this.startOf(this.piece);
    this.setPlaying(this.isPlaying);
    this.showTime(seconds);
  }

  scrub(seconds) {
    this.isScrubbing = true;
    this.video.pause();
    this.showTime(seconds);
    if (this.still.complete) this.loadStill(); // one at a time, and then the latest
  }

  loadStill() {
    const address = `${this.addresses.still}?at=${this.time.toFixed(2)}`;
    if (this.still.getAttribute('src') !== address) this.still.src = address;
    this.still.hidden = false;
  }

  fetchAhead() {
    const hasMore = this.piece + 1 < this.pieces;
    const next = hasMore && `${this.addresses.film}?piece=${this.piece + 1}`;
    for (const address of [next, document.querySelector('#upcoming')?.href]) {
      if (address) fetch(address).then((response) => response.blob()).catch(() => {});
    }
  }

  showTime(seconds) {
    this.time = seconds;
    this.slider.value = seconds;
    this.clock.textContent = `${seconds.toFixed(1)} s`;
    this.dispatchEvent(new Event('time'));
  }
}

const element = document.querySelector('#player');
export const player = element && new Player(element);
